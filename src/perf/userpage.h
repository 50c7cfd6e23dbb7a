/* Reading the calling thread's counters with no system call. */
#ifndef PERF_USERPAGE_H
#define PERF_USERPAGE_H

#include "perf/group.h"

struct userpages {
	int count;
	const volatile struct perf_event_mmap_page *pages[GROUP_MAX];
};

/* Return: false, with nothing mapped, if any page cannot be. */
bool userpages_map(struct userpages *pages, const struct copy *copy);
void userpages_unmap(struct userpages *pages);

/*
 * Store what each counter of @copy has gained since its last sample. The page's times are stale,
 * but their difference is not: while it stands, the group has run whenever the thread has.
 * Return: false if time was lost since then, or a counter cannot be read from here.
 */
static inline bool userpages_read(const struct userpages *pages, const struct copy *copy,
				  uint64_t *gains)
{
	const volatile struct perf_event_mmap_page *leader = pages->pages[0];
	uint32_t leader_lock = leader->lock;

	if (leader->time_enabled - leader->time_running != copy->last.enabled - copy->last.running)
		return false;
	for (int i = 0; i < pages->count; i++) {
		const volatile struct perf_event_mmap_page *page = pages->pages[i];
		uint32_t lock = page->lock, index = page->index;
		unsigned shift = 64 - page->pmc_width;
		int64_t count;

		if (!index || !page->cap_user_rdpmc)
			return false;
		count = (int64_t)(host_counter_read(index) << shift) >> shift;
		gains[i] = count + page->offset - copy->last.values[i];
		if (page->lock != lock)
			return false;
	}
	return leader->lock == leader_lock;
}

#endif
