/* The same heap at the start of each measured block. */
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <unistd.h>

#include "base/settle_heap.h"

static uintptr_t find_top(uintptr_t *size_of_heap)
{
#if __GLIBC_PREREQ(2, 33)
	struct mallinfo2 heap = mallinfo2();

	*size_of_heap = heap.arena;
#else
	struct mallinfo heap = mallinfo();

	*size_of_heap = (unsigned)heap.arena; /* too small past 4 GiB, and then less is done */
#endif
	return (uintptr_t)sbrk(0) - heap.keepcost;
}

static const struct heap_functions own_heap = { malloc, free, malloc_trim, find_top };

static void raise_thresholds(void)
{
	raise_heap_thresholds(&own_heap);
}

void *steady_heap_settle(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, raise_thresholds);
	return settle_heap(&own_heap);
}

void steady_heap_release(void *held)
{
	release_chunks(&own_heap, held);
}
