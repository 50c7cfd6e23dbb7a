/* What a program's own copy of the library asks of the translator that it runs under. */
#ifndef TRANSLATOR_ENGINE_QUERY_H
#define TRANSLATOR_ENGINE_QUERY_H

#include "translator/translator.h"

/* The two may be different releases, so this never changes without its version. */
#define QUERY_VERSION 1

struct query {
	uint32_t version;
	uint32_t events; /* to count from now on */
	int32_t family;	 /* the region's, or -1 */
	bool following;	 /* the threads that the caller starts join that family from now on */
	bool disband;

	bool answered, family_escaped;
	/* The caller's and the family's, without uncounted calls and asynchronous handlers. */
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	uint64_t handlers_abandoned;
};

#define RUN_QUERY_VERSION 2

/* A question about the whole run, which is asked in the same way. */
struct run_query {
	uint32_t version;
	bool answered, stable, real_timing, escaped;
	/* Of all threads and processes, without the caller's uncounted calls and handlers. */
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
};

#endif
