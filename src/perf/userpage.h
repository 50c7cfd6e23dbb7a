/* Reading the calling thread's counters with no system call. */
#ifndef PERF_USERPAGE_H
#define PERF_USERPAGE_H

#include "perf/group.h"

struct userpages {
	const struct copy *copy;
	int count;	       /* at least 1, if it is mapped */
	unsigned unused_bits;  /* at the top of each counter */
	uint64_t safe_indexes; /* a bit for each index, modulo 64, that may be read */
	const volatile struct perf_event_mmap_page *pages[GROUP_MAX];
};

/* Return: false, with nothing mapped, if any page cannot be. */
bool userpages_map(struct userpages *pages, const struct copy *copy);
void userpages_unmap(struct userpages *pages);

/*
 * Store what each counter has gained since its last sample. The page's times are stale,
 * but their difference is not: while it stands, the group has run whenever the thread has.
 * Return: false if time was lost since then, or a counter cannot be read from here.
 */
static inline bool userpages_read(const struct userpages *pages, uint64_t *gains)
{
	const struct sample *last = &pages->copy->last;
	const volatile struct perf_event_mmap_page *leader = pages->pages[0];
	uint32_t leader_lock = leader->lock;
	long i = pages->count;

	if (leader->time_enabled - leader->time_running != last->enabled - last->running)
		return false;
	do {
		const volatile struct perf_event_mmap_page *page = pages->pages[--i];
		uint32_t lock = page->lock, index = page->index;
		uint64_t count;
		unsigned shift;

		if (!(pages->safe_indexes >> (index & 63) & 1))
			return false;
		count = host_counter_read(index);
		shift = pages->unused_bits;
		gains[i] = ((int64_t)(count << shift) >> shift) + page->offset - last->values[i];
		if (page->lock != lock)
			return false;
	} while (i);
	return leader->lock == leader_lock;
}

#endif
