/* `cargo bench` as a gate's command: only the benchmarks' programs need the translator. */
#ifndef CLI_ANALYSIS_CARGO_H
#define CLI_ANALYSIS_CARGO_H

#include <stdbool.h>
#include <steadycount.h>

bool cargo_is_bench(char *const argv[]);
/*
 * Run @argv natively and in the user's own environment, so that it builds the benchmarks, but have
 * it only tell what it would then run.
 * Return: a shell script that runs the same, to free(), or NULL with @error filled in.
 */
char *cargo_build(char *const argv[], struct steady_error *error);

#endif
