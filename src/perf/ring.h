/* An event's log of records. Mapped read-only, it never fills: the kernel overwrites it. */
#ifndef PERF_RING_H
#define PERF_RING_H

#include "host/host.h"

/* All zeros is closed. */
struct ring {
	const volatile struct perf_event_mmap_page *page;
	int fd;
	size_t size; /* of the log */
};

/*
 * Log the thread @tid, on @cpu or with -1 on any, in @size bytes, a power of 2, or else a page.
 * Return: whether it is open.
 */
bool ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t tid, int cpu,
	       size_t size);
void ring_close(struct ring *ring);

/* Return: the 8 bytes at @position, which runs on past the end as data_head does. */
static inline uint64_t ring_word(const struct ring *ring, uint64_t position)
{
	const volatile char *data = (const volatile char *)ring->page + ring->page->data_offset;

	return *(const volatile uint64_t *)(data + (position & (ring->size - 1)));
}

#endif
