/*
 * What malloc() costs depends on the free lists that earlier code left: a fresh chunk takes about
 * four times the instructions of a cached one. Taking every free chunk gives each measurement the
 * same start. glibc is called through pointers, since the launcher does this to a program's heap.
 */
#ifndef BASE_SETTLE_HEAP_H
#define BASE_SETTLE_HEAP_H

#include <stddef.h>
#include <stdint.h>

#define SMALLEST_CHUNK 32
#define LARGEST_CACHED_CHUNK 1040
#define LARGEST_PLUG (16 << 20)
#define HIGHEST_MMAP_THRESHOLD (32 << 20)
#define CHUNK_STEP 16
#define HEAP_PAGE ((size_t)4096)

struct heap_functions {
	void *(*malloc)(size_t size);
	void (*free)(void *chunk);
	int (*trim)(size_t padding);
	/* Return: where the free space at the end of the main heap begins. */
	uintptr_t (*find_top)(uintptr_t *size_of_heap);
};

/* Allocate a chunk of @size bytes, its header included, and link it to the list at @held. */
static inline uintptr_t hold_chunk(const struct heap_functions *heap, void **held, size_t size)
{
	void **chunk = heap->malloc(size - sizeof(size_t));

	if (chunk) {
		*chunk = *held;
		*held = chunk;
	}
	return (uintptr_t)chunk;
}

static inline void release_chunk(const struct heap_functions *heap, void **held)
{
	void **chunk = *held;

	*held = *chunk;
	heap->free(chunk);
}

/* Freeing a mapped chunk raises the sizes at which malloc() maps and trims, up to a limit. */
static inline void raise_heap_thresholds(const struct heap_functions *heap)
{
	void *volatile chunk = heap->malloc(HIGHEST_MMAP_THRESHOLD - 2 * HEAP_PAGE);

	heap->free(chunk);
}

/* Return: the chunks that were taken, for release_chunks(). */
static inline void *settle_heap(const struct heap_functions *heap)
{
	uintptr_t top, size_of_heap, last = 0;
	void *held = NULL;

	heap->trim(0); /* merges the fast bins */
	top = heap->find_top(&size_of_heap);
	/* With another allocator or arena, no chunk is in this range, and little is done. */
	for (size_t size = LARGEST_PLUG; size >= SMALLEST_CHUNK;) {
		last = hold_chunk(heap, &held, size);
		if (last && last < top && top - last <= size_of_heap)
			continue;
		/* No hole was as large. A chunk that is too large for the caches can go back. */
		if (last && size > LARGEST_CACHED_CHUNK)
			release_chunk(heap, &held);
		size = size > 2 * LARGEST_CACHED_CHUNK ? size / 2
		       : size > LARGEST_CACHED_CHUNK   ? LARGEST_CACHED_CHUNK
						       : size - CHUNK_STEP;
	}
	/* String routines take other paths near the end of a page, so fix the next address too. */
	hold_chunk(heap, &held, 2 * HEAP_PAGE - (last + SMALLEST_CHUNK) % HEAP_PAGE);
	heap->trim(0);
	return held;
}

static inline void release_chunks(const struct heap_functions *heap, void *held)
{
	while (held)
		release_chunk(heap, &held);
}

#endif
