#include "perf/userpage.h"

/*
 * A thread can move to another kind of core between loading an index and reading that counter, and
 * is killed if the counter is not there. Every kind has six general counters (1 to 6) and Arm's
 * cycle counter (32). The indexes of Intel's fixed counters begin at 1 again, modulo 64.
 */
#define INDEXES_ON_EVERY_CORE (0x7eULL | 1ULL << 32)
#define ANY_INDEX (~1ULL) /* 0 means that the event is on no counter */

/* The kernel decides these when the event is opened, so no read needs to look at them again. */
static bool is_readable(const struct userpages *pages, int index)
{
	return pages->pages[index]->cap_user_rdpmc &&
	       pages->pages[index]->pmc_width == pages->pages[0]->pmc_width;
}

bool userpages_map(struct userpages *pages, const struct copy *copy)
{
	pages->copy = copy;
	pages->safe_indexes = pmus_core()->count > 1 ? INDEXES_ON_EVERY_CORE : ANY_INDEX;
	for (pages->count = 0; pages->count < copy->count; pages->count++) {
		pages->pages[pages->count] = host_perf_map(copy->fds[pages->count], 0);
		if (!pages->pages[pages->count]) {
			userpages_unmap(pages);
			return false;
		}
		pages->unused_bits = -pages->pages[0]->pmc_width & 63;
		if (!is_readable(pages, pages->count))
			pages->safe_indexes = 0;
	}
	return pages->count;
}

void userpages_unmap(struct userpages *pages)
{
	while (pages->count)
		host_perf_unmap(pages->pages[--pages->count], 0);
}
