#include "perf/userpage.h"

bool userpages_map(struct userpages *pages, const struct copy *copy)
{
	pages->copy = copy;
	for (pages->count = 0; pages->count < copy->count; pages->count++) {
		pages->pages[pages->count] = host_perf_map(copy->fds[pages->count], 0);
		if (!pages->pages[pages->count]) {
			userpages_unmap(pages);
			return false;
		}
	}
	return true;
}

void userpages_unmap(struct userpages *pages)
{
	while (pages->count)
		host_perf_unmap(pages->pages[--pages->count], 0);
}
