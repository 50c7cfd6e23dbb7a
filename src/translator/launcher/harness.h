/* What every benchmark harness needs: a number of iterations, and the same heap to start from. */
#ifndef TRANSLATOR_LAUNCHER_HARNESS_H
#define TRANSLATOR_LAUNCHER_HARNESS_H

#include <stdint.h>

/* Call this in a stable run, before any of the program's code is mapped. */
void harness_start(void);

/*
 * Return: how many iterations to count if one takes @instructions. That is enough to dilute what
 * the loop costs once, and a power of ten, so that two versions of a benchmark mostly run alike.
 */
uint64_t harness_iterations(uint64_t instructions);

/*
 * Return: the address of a `void (void)` function that the program may call, as if it were its own,
 * to empty the free lists of its heap. It is 0 unless the run is stable and the program has glibc.
 */
uintptr_t harness_heap_settler(void);

#endif
