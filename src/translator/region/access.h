/*
 * Asking what may be done with many pages of code. Since Linux 6.11 the kernel answers for a whole
 * mapping at once. Otherwise each page is probed, with two system calls.
 */
#ifndef TRANSLATOR_REGION_ACCESS_H
#define TRANSLATOR_REGION_ACCESS_H

#include "translator/engine/sys.h"

struct access_survey {
	long fd; /* negative if pages are to be probed */
	size_t count;
	struct surveyed_mapping {
		uintptr_t start, end;
		uintptr_t probed_end; /* below this, its file is known to reach */
		bool writable;
	} mappings[16];
};

/* Get ready for questions about so many @pages. All of these need the engine's lock. */
void access_begin(struct access_survey *survey, size_t pages);
void access_end(struct access_survey *survey);
bool access_can_read(struct access_survey *survey, uintptr_t page);
bool access_can_write(struct access_survey *survey, uintptr_t page);
/* Return: about how many instructions could run in the time that both questions take. */
uint64_t access_cost(size_t pages);

#endif
