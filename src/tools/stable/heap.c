/*
 * What malloc() costs depends on the free lists that earlier code left: a fresh chunk takes about
 * four times the instructions of a cached one. Taking every free chunk gives each block the same
 * start.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <steadycount/stable.h>
#include <unistd.h>

#define SMALLEST_CHUNK 32
#define LARGEST_CACHED_CHUNK 1040
#define LARGEST_PLUG 65536
#define HIGHEST_MMAP_THRESHOLD (32 << 20)
#define CHUNK_STEP 16
#define PAGE 4096

/* Allocate a chunk of @size bytes, its header included, and link it to the list at @held. */
static uintptr_t hold(void **held, size_t size)
{
	void **chunk = malloc(size - sizeof(size_t));

	if (chunk) {
		*chunk = *held;
		*held = chunk;
	}
	return (uintptr_t)chunk;
}

/* Freeing a mapped chunk raises the sizes at which malloc() maps and trims, up to a limit. */
static void raise_thresholds(void)
{
	void *volatile chunk = malloc(HIGHEST_MMAP_THRESHOLD - 2 * PAGE);

	free(chunk);
}

/* Return: where the free space at the end of the main heap begins. */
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

void *steady_heap_settle(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	uintptr_t top, size_of_heap, last = 0;
	void *held = NULL;

	pthread_once(&once, raise_thresholds);
	malloc_trim(0); /* merges the fast bins */
	top = find_top(&size_of_heap);
	/* With another allocator or arena, no chunk is in this range, and little is done. */
	for (size_t size = LARGEST_PLUG; size >= SMALLEST_CHUNK;) {
		last = hold(&held, size);
		if (last && last < top && top - last <= size_of_heap)
			continue;
		size = size > 2 * LARGEST_CACHED_CHUNK ? size / 2
		       : size > LARGEST_CACHED_CHUNK   ? LARGEST_CACHED_CHUNK
						       : size - CHUNK_STEP;
	}
	/* String routines take other paths near the end of a page, so fix the next address too. */
	hold(&held, 2 * PAGE - (last + SMALLEST_CHUNK) % PAGE);
	malloc_trim(0);
	return held;
}

void steady_heap_release(void *held)
{
	while (held) {
		void *next = *(void **)held;

		free(held);
		held = next;
	}
}
