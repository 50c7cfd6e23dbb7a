/* What a program's own copy of the library asks of the translator that it runs under. */
#ifndef TRANSLATOR_ENGINE_QUERY_H
#define TRANSLATOR_ENGINE_QUERY_H

#include "translator/translator.h"

/* The two may be different releases, so this never changes without its version. */
#define QUERY_VERSION 1

struct query {
	uint32_t version;
	uint32_t events; /* to count from now on */

	bool answered;
	/* The calling thread's, without gates and asynchronous handlers. */
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	uint64_t threads_started, handlers_abandoned;
};

#endif
