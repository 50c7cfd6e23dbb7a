/* Which pages a process has touched, and which of them its TLB holds. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_PAGES_H
#define TRANSLATOR_INSTRUMENTS_MODEL_PAGES_H

#include "translator/instruments/model/reference_cpu.h"

#define PAGE_BITS ((size_t)1 << 24) /* pages that are 64 GiB apart may share one */

/* Starts zeroed. */
struct pages {
	/* A region finds its process in mid-run, and knows only of pages that it maps itself. */
	bool touched_at_first;
	uint32_t tlb[TLB_PAGES];
	uint64_t changed[PAGE_BITS / 64]; /* from what they were at first */
};

enum page_state {
	PAGE_IN_TLB,
	PAGE_MAPPED,
	PAGE_FRESH,
};

/* Put a page into the TLB. */
enum page_state pages_walk(struct pages *pages, uint64_t page);
/* The kernel has given the process new pages in this range. */
void pages_renew(struct pages *pages, uintptr_t start, size_t size);
/* From now on, only a page that the kernel gives anew is fresh. */
void pages_assume_touched(struct pages *pages);

static inline uint32_t *tlb_entry(struct pages *pages, uint64_t page)
{
	return &pages->tlb[(page + page / TLB_PAGES * 0x9e3779) % TLB_PAGES];
}

/* Return: the state in which a touch of @address found its page. */
static inline enum page_state pages_touch(struct pages *pages, uintptr_t address)
{
	uint64_t page = address / MODEL_PAGE;

	return *tlb_entry(pages, page) == (uint32_t)page ? PAGE_IN_TLB : pages_walk(pages, page);
}

#endif
