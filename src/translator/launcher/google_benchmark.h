/* Spans for the benchmarks of a program that uses Google Benchmark. */
#ifndef TRANSLATOR_LAUNCHER_GOOGLE_BENCHMARK_H
#define TRANSLATOR_LAUNCHER_GOOGLE_BENCHMARK_H

#include "translator/engine/thread.h"

/* Return: the number of the hook for the function @symbol, or 0. */
unsigned google_benchmark_hook_for(const char *symbol);
/* @thread has come to the dispatcher. Return: whether its context's pc has been changed. */
bool google_benchmark_dispatch(struct thread *thread);

#endif
