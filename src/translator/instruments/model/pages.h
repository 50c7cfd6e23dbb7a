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

/* Return: the state in which a touch of @address found its page. */
enum page_state pages_touch(struct pages *pages, uintptr_t address);
/* The kernel has given the process new pages in this range. */
void pages_renew(struct pages *pages, uintptr_t start, size_t size);
/* From now on, only a page that the kernel gives anew is fresh. */
void pages_assume_touched(struct pages *pages);

#endif
