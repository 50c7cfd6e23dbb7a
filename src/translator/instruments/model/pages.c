#include "translator/instruments/model/pages.h"

#include "translator/engine/text.h"

#define LARGEST_RENEWAL (4 * GiB) /* anything larger is only a reservation */

/* Return: whether the page had been touched. Memory that is only read takes no room. */
static bool set_touched(struct pages *pages, uint64_t page, bool touched)
{
	size_t bit = (page + page / PAGE_BITS * 0x9e3779) % PAGE_BITS;
	uint64_t *word = &pages->changed[bit / 64];
	bool was = (*word >> bit % 64 & 1) != pages->touched_at_first;

	if (was != touched)
		*word ^= 1ULL << bit % 64;
	return was;
}

enum page_state pages_walk(struct pages *pages, uint64_t page)
{
	*tlb_entry(pages, page) = page;
	return set_touched(pages, page, true) ? PAGE_MAPPED : PAGE_FRESH;
}

void pages_renew(struct pages *pages, uintptr_t start, size_t size)
{
	uint64_t first = align_up(start, MODEL_PAGE) / MODEL_PAGE;

	for (uint64_t page = first; page * MODEL_PAGE < start + smaller(size, LARGEST_RENEWAL);
	     page++)
		if (set_touched(pages, page, false) && *tlb_entry(pages, page) == (uint32_t)page)
			*tlb_entry(pages, page) = 0;
}

void pages_assume_touched(struct pages *pages)
{
	pages->touched_at_first = true;
	bytes_fill(pages->changed, 0, sizeof(pages->changed));
}
