#include "perf/ring.h"

#include <sys/param.h>
#include <unistd.h>

bool ring_open(struct ring *ring, const struct perf_event_attr *attr, pid_t tid, int cpu,
	       size_t size)
{
	*ring = (struct ring){ .fd = host_perf_open(attr, tid, cpu, -1, 0),
			       .size = MAX(size, (size_t)getpagesize()) };
	if (ring->fd < 0)
		return false;
	ring->page = host_perf_map(ring->fd, ring->size);
	if (!ring->page)
		host_perf_close(ring->fd);
	return ring->page;
}

void ring_close(struct ring *ring)
{
	if (!ring->page)
		return;
	host_perf_unmap(ring->page, ring->size);
	host_perf_close(ring->fd);
	ring->page = NULL;
}
