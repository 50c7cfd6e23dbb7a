/*
 * How a region works its profiler. The engine that runs the region's code must do the work, and
 * under `steadycount stat` that is the outer one, which gets the same call through a marker.
 */
#ifndef TRANSLATOR_INSTRUMENTS_CONTROL_H
#define TRANSLATOR_INSTRUMENTS_CONTROL_H

#include "translator/engine/sites.h"
#include "translator/instruments/profiler.h"

/* The caller reads the engine's own structures, so the two must have been built alike. */
#define PROFILER_VERSION                                                                       \
	((uint32_t)(sizeof(struct sites) + sizeof(struct tree) * 3 + sizeof(struct node) * 5 + \
		    sizeof(struct profiler) * 7 + sizeof(struct translator_request) * 11))

enum profiler_action {
	PROFILER_RENEW, /* replace the profiler, if any, with an empty one */
	PROFILER_RESUME,
	PROFILER_FLUSH,
	PROFILER_PAUSE,
	PROFILER_RELEASE,
};

struct profiler_call {
	uint32_t version; /* in the same place as a struct query's */
	enum profiler_action action;
	const struct translator_request *request;
	uintptr_t allocator;	   /* the address of malloc() */
	struct profiler *profiler; /* NULL if none could be made */
	const struct sites *sites;
};

/* @thread is the caller, or NULL if it is not in the region. */
void profiler_control(struct profiler_call *call, struct thread *thread);

#endif
