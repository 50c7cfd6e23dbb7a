/* A region: the difference in its thread's counters over the times that it was running. */
#include "translator/engine/isa.h"
#include "translator/engine/query.h"
#include "translator/engine/signals.h"
#include "translator/gaps.h"
#include "translator/instruments/control.h"
#include "translator/region/threads.h"
#include "translator/results.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_YIELDS 1000

__thread uint64_t translator_epoch;
static __thread INITIAL_EXEC unsigned running_regions;
static bool family_taken[MOST_FAMILIES];

/* The running totals that a region takes the difference of. */
struct region_totals {
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	uint64_t losses, doubts;
};

struct translator_region {
	struct translator_request request;
	bool nested; /* under a run, whose translator does the counting */
	bool running;
	int family;
	struct thread *thread; /* while running, unless nested or it could not start */
	uint64_t life;
	struct region_totals start;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	enum escape escape;
	struct profiler_call instruments; /* with no profiler if it needs none */
	struct translator_profile profile;
	char detail[160];
};

static struct query ask_outer_translator(struct query query)
{
	query.version = QUERY_VERSION;
	isa_query(&query);
	return query;
}

static struct run_query ask_about_run(void)
{
	struct run_query query = { .version = RUN_QUERY_VERSION };

	isa_query((struct query *)&query);
	return query;
}

static void note_escape(struct translator_region *region, enum escape escape)
{
	if (!region->escape)
		region->escape = escape;
}

static void take_nested_sample(struct translator_region *region, struct region_totals *sample)
{
	struct query query = ask_outer_translator(
		(struct query){ .family = region->family, .following = region->running });

	/* No answer means that the outer translator has let this thread go. */
	if (!query.answered || query.family_escaped)
		note_escape(region, ESCAPE_LEFT_REGION);
	memmove(sample->counts, query.answered ? query.counts : region->start.counts,
		sizeof(sample->counts));
	sample->losses = query.handlers_abandoned;
	sample->doubts = 0;
	if (region->request.whole_command) {
		struct run_query run = ask_about_run();

		if (run.answered)
			memcpy(sample->counts, run.counts, sizeof(sample->counts));
		if (run.escaped)
			note_escape(region, ESCAPE_LEFT_REGION);
	}
}

/* This also says whether new threads are to join the region, which they do while it runs. */
static void take_sample(struct translator_region *region, struct region_totals *sample)
{
	struct thread *thread = region->thread;

	if (region->nested) {
		take_nested_sample(region, sample);
		return;
	}
	if (region->request.events & ~thread->region.settled)
		counters_sum(&thread->counters, region->request.events, thread->region.last_total);
	thread->region.settled = 0;
	memcpy(sample->counts, thread->region.last_total, sizeof(sample->counts));
	/* This is an uncounted call. A thread that did not leave the cache by it has escaped. */
	sample->losses = thread->losses + thread->inside;
	sample->doubts = LOAD(engine.doubts);
	if (region->family == NO_FAMILY)
		return;
	lock_take(&engine.lock);
	family_follow(thread, region->family, region->running);
	note_escape(region, family_add(region->family, sample->counts));
	if (family_has_members(region->family) && signals_unadopted(UINT64_MAX))
		note_escape(region, ESCAPE_FAULT_HANDLER);
	lock_release(&engine.lock);
}

/* Add to @sum what the running region has counted since it was resumed. */
static inline void add_progress(struct translator_region *region, uint64_t *sum)
{
	const struct thread *thread = region->thread;
	struct region_totals now;

	if (!region->nested && (!thread || thread->life != region->life)) {
		note_escape(region, ESCAPE_LEFT_REGION);
		return;
	}
	/* A signal handler that reads a set may have interrupted the holder of the lock. */
	if (!region->nested && (!region->running || !LOAD(engine.lock)))
		modules_check();
	take_sample(region, &now);
	if (now.doubts != region->start.doubts)
		note_escape(region, engine.doubt);
	counts_add_change(sum, now.counts, region->start.counts);
	if (now.losses != region->start.losses)
		note_escape(region, thread && thread->escape ? thread->escape : ESCAPE_LEFT_REGION);
}

/* Only the region's own thread can have its log read. */
static void control_profiler(struct translator_region *region, enum profiler_action action)
{
	struct profiler_call *call = &region->instruments;

	if (!call->profiler && action != PROFILER_RENEW)
		return;
	call->action = action;
	if (region->nested)
		isa_query((struct query *)call);
	else
		profiler_control(call, region->thread == own_thread ? own_thread : NULL);
}

void translator_region_stop(struct translator_region *region)
{
	if (region->family == NO_FAMILY)
		return;
	if (region->nested) {
		ask_outer_translator((struct query){ .family = region->family, .disband = true });
		return;
	}
	lock_take(&engine.lock);
	family_disband(region->family);
	if (engine.all_handlers) {
		/* Until they have left the cache, a fault of theirs needs the engine's handler. */
		for (int i = 0; i < MOST_YIELDS && family_has_stragglers(); i++) {
			lock_release(&engine.lock);
			sched_yield();
			lock_take(&engine.lock);
		}
		faults_hold_for_members(families_have_members());
	}
	lock_release(&engine.lock);
}

static int take_family(void)
{
	for (int i = 0; i < MOST_FAMILIES; i++)
		if (SWAP_IF(family_taken[i], false, true))
			return i;
	return NO_FAMILY;
}

bool translator_is_outer(void)
{
	return ask_outer_translator((struct query){ .family = NO_FAMILY }).answered;
}

bool translator_outer_request(struct translator_request *request)
{
	struct run_query run = ask_about_run();

	request->stable = run.stable;
	request->real_timing = run.real_timing;
	return run.answered;
}

struct translator_region *translator_region_open(const struct translator_request *request,
						 struct translator_gap *why)
{
	static const struct translator_gap too_many = {
		"too-many-sets", "64 translated sets already take in new threads",
		"close some of them"
	};
	bool nested = ask_outer_translator(
			      (struct query){ .events = request->events, .family = NO_FAMILY })
			      .answered;
	const struct translator_gap *gap = nested ? NULL : threads_prepare(request);
	struct translator_region *region = gap ? NULL : malloc(sizeof(*region));

	if (!region) {
		*why = gap ? *gap : gap_no_memory;
		return NULL;
	}
	*region = (struct translator_region){ *request, .nested = nested, .family = NO_FAMILY };
	if (profiler_is_needed(request))
		region->instruments = (struct profiler_call){ .version = PROFILER_VERSION,
							      .request = &region->request,
							      .allocator = (uintptr_t)malloc };
	if (request->threads && (region->family = take_family()) == NO_FAMILY) {
		*why = too_many;
		free(region);
		return NULL;
	}
	return region;
}

/* A thread that is cancelled ends natively, where the engine cannot see it. */
static void end_if_gone(struct translator_region *region)
{
	lock_take(&engine.lock);
	if (region->thread->life == region->life && thread_has_ended(region->thread))
		thread_end(region->thread);
	lock_release(&engine.lock);
}

void translator_region_close(struct translator_region *region)
{
	if (region->running && (region->nested || region->thread == own_thread))
		translator_region_pause(region);
	else if (region->thread)
		end_if_gone(region);
	translator_region_stop(region);
	if (region->family != NO_FAMILY)
		STORE(family_taken[region->family], false);
	control_profiler(region, PROFILER_RELEASE);
	free(region);
}

void translator_region_reset(struct translator_region *region)
{
	memset(region->counts, 0, sizeof(region->counts));
	region->escape = ESCAPE_NONE;
	if (region->instruments.request)
		control_profiler(region, PROFILER_RENEW);
	translator_region_stop(region);
}

void translator_region_resume(struct translator_region *region)
{
	enum escape why = ESCAPE_NONE;

	region->running = true;
	if (running_regions++ == 0 && !(translator_epoch & 1))
		translator_epoch++;
	if (!region->nested) {
		region->thread = threads_hold(&why);
		note_escape(region, why);
		if (!region->thread)
			return;
		region->life = region->thread->life;
	}
	control_profiler(region, PROFILER_RESUME);
	take_sample(region, &region->start);
}

void translator_region_pause(struct translator_region *region)
{
	struct thread *thread = region->thread;

	region->running = false;
	add_progress(region, region->counts);
	control_profiler(region, PROFILER_PAUSE);
	if (thread && thread->life == region->life) {
		note_escape(region, threads_release(thread));
		if (thread == own_thread && !translator_held && !thread->inside)
			thread->region.settled = region->request.events;
	}
	region->thread = NULL;
	if (running_regions && --running_regions == 0 && !translator_held && translator_epoch & 1)
		translator_epoch++;
}

static void read_instruments(struct translator_region *region, struct translator_result *result)
{
	const struct profiler *profiler = region->instruments.profiler;

	if (region->running)
		control_profiler(region, PROFILER_FLUSH);
	region->profile = (struct translator_profile){ .tree = profiler ? profiler->tree : NULL,
						       .sites = region->instruments.sites };
	results_add_totals(&region->profile, result);
}

void translator_region_read(struct translator_region *region, struct translator_result *result)
{
	memcpy(result->counts, region->counts, sizeof(region->counts));
	if (region->running)
		add_progress(region, result->counts);
	if (region->instruments.request)
		read_instruments(region, result);
	result->gap = gap_for(region->escape);
	if (region->escape) {
		snprintf(region->detail, sizeof(region->detail), "the region %s",
			 result->gap.detail);
		result->gap.detail = region->detail;
	}
}
