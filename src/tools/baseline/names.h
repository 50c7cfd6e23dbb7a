/* What a function's name and file say of it, when two builds are compared. */
#ifndef TOOLS_BASELINE_NAMES_H
#define TOOLS_BASELINE_NAMES_H

#include <stdbool.h>

/* Each @object may have its directory or not. */

/* Whether it belongs to the C library or another part of the language, which users do not edit. */
bool name_is_runtime(const char *name, const char *object);
/* Whether it belongs to Google Benchmark or to our crate, which call a suite's benchmarks. */
bool name_is_harness(const char *name);
/* Whether the source @file, which may be NULL, is a header of the system or the toolchain. */
bool name_is_system_source(const char *file);
/* Whether it has no symbol, so that it is named by an address that the next build will move. */
bool name_is_address(const char *name, const char *object);
bool name_releases_memory(const char *name);
/* Whether it is one of the C library's routines for strings and bytes, which take whole vectors. */
bool name_is_string_routine(const char *name);

/*
 * Return: @name without what a compiler adds to tell its own copies of a function apart, as a
 * baseline file can hold it. It is to free(), or NULL.
 */
char *name_plain(const char *name);

#endif
