/* A region: the difference in its thread's counters over the times that it was running. */
#include "translator/engine/isa.h"
#include "translator/engine/profile.h"
#include "translator/engine/query.h"
#include "translator/engine/stacks.h"
#include "translator/gaps.h"
#include "translator/region/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_FAMILY (-1)

__thread uint64_t translator_epoch;
static __thread INITIAL_EXEC unsigned running_regions;

/* The running totals that a region takes the difference of. */
struct sample {
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	uint64_t losses, threads_started;
};

struct translator_region {
	struct translator_request request;
	bool nested; /* under a run, whose translator does the counting */
	bool running;
	int family;
	struct thread *thread; /* while running, unless nested or it could not start */
	uint64_t life;
	struct sample start;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
	enum escape escape;
	uint64_t *sites; /* while running, less the counters at the start */
	size_t site_count;
	char detail[160];
};

static struct query ask_outer_translator(unsigned events)
{
	struct query query = { .version = QUERY_VERSION, .events = events };

	isa_query(&query);
	return query;
}

static void note_escape(struct translator_region *region, enum escape escape)
{
	if (!region->escape)
		region->escape = escape;
}

static bool is_member(const struct translator_region *region, const struct thread *thread)
{
	return thread && region->family != NO_FAMILY && thread->followed >> region->family & 1;
}

static void add_family(struct translator_region *region, uint64_t *sum)
{
	static const uint64_t zeros[TRANSLATOR_EVENT_COUNT];
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	lock_take(&engine.lock);
	counts_add_change(sum, families[region->family].counts, zeros);
	note_escape(region, families[region->family].escape);
	for (const struct stack *stack = all_stacks; stack; stack = stack->next) {
		const struct thread *member = stack->thread;

		if (!is_member(region, member))
			continue;
		counters_total(&member->counters, now);
		counts_add_change(sum, now, member->at_birth);
		note_escape(region, member->losses ? ESCAPE_LEFT_REGION : member->escape);
	}
	lock_release(&engine.lock);
}

static void take_sample(struct translator_region *region, struct sample *sample)
{
	const struct thread *thread = region->thread;

	if (region->nested) {
		struct query query = ask_outer_translator(region->request.events);

		memcpy(sample->counts, query.counts, sizeof(sample->counts));
		sample->losses = query.handlers_abandoned;
		sample->threads_started = query.threads_started;
		return;
	}
	counters_total(&thread->counters, sample->counts);
	/* Here in a gate's body, a thread that has not come out through the gate has escaped. */
	sample->losses = thread->losses + thread->inside;
	sample->threads_started = 0;
	if (region->family != NO_FAMILY)
		add_family(region, sample->counts);
}

/* Add to @sum what the running region has counted since it was resumed. */
static void add_progress(struct translator_region *region, uint64_t *sum)
{
	const struct thread *thread = region->thread;
	struct sample now;

	if (!region->nested && (!thread || thread->life != region->life)) {
		note_escape(region, ESCAPE_LEFT_REGION);
		return;
	}
	take_sample(region, &now);
	counts_add_change(sum, now.counts, region->start.counts);
	if (now.losses != region->start.losses)
		note_escape(region, thread && thread->escape ? thread->escape : ESCAPE_LEFT_REGION);
	if (region->request.threads && now.threads_started != region->start.threads_started)
		note_escape(region, ESCAPE_NESTED_THREADS);
}

/* Add the thread's counter for each site, times @sign. Other threads' work is unattributed. */
static void add_sites(struct translator_region *region, uint64_t sign)
{
	size_t size = profile_size(engine.profile);

	if (size > region->site_count) {
		uint64_t *sites = realloc(region->sites, size * sizeof(*sites));

		if (sites) {
			memset(sites + region->site_count, 0,
			       (size - region->site_count) * sizeof(*sites));
			region->sites = sites;
			region->site_count = size;
		} else if (sign != 1) {
			note_escape(region, ESCAPE_NO_MEMORY);
		}
	}
	for (size_t i = 0; i < region->site_count; i++)
		region->sites[i] += sign * region->thread->site_counts[i];
}

/* Threads that an earlier interval took in go back to running natively. */
static void disband(struct translator_region *region, bool keep)
{
	lock_take(&engine.lock);
	for (struct stack *stack = all_stacks; stack; stack = stack->next)
		if (is_member(region, stack->thread))
			stack->thread->followed &= ~(1ULL << region->family);
	families[region->family] = (struct family){ .taken = keep };
	lock_release(&engine.lock);
}

static int take_family(void)
{
	for (int i = 0; i < MOST_FAMILIES; i++)
		if (SWAP_IF(families[i].taken, false, true))
			return i;
	return NO_FAMILY;
}

bool translator_is_outer(void)
{
	return ask_outer_translator(0).answered;
}

struct translator_region *translator_region_open(const struct translator_request *request,
						 struct translator_gap *why)
{
	static const struct translator_gap too_many = {
		"too-many-sets", "64 translated sets already take in new threads",
		"close some of them"
	};
	bool nested = ask_outer_translator(request->events).answered;
	const struct translator_gap *gap = nested ? NULL : threads_prepare(request);
	struct translator_region *region = gap ? NULL : malloc(sizeof(*region));

	if (!region) {
		*why = gap ? *gap : gap_no_memory;
		return NULL;
	}
	*region = (struct translator_region){ *request, .nested = nested, .family = NO_FAMILY };
	if (request->threads && !nested && (region->family = take_family()) == NO_FAMILY) {
		*why = too_many;
		free(region);
		return NULL;
	}
	return region;
}

void translator_region_close(struct translator_region *region)
{
	if (region->running && (region->nested || region->thread == own_thread))
		translator_region_pause(region);
	if (region->family != NO_FAMILY)
		disband(region, false);
	free(region->sites);
	free(region);
}

void translator_region_reset(struct translator_region *region)
{
	memset(region->counts, 0, sizeof(region->counts));
	region->escape = ESCAPE_NONE;
	region->site_count = 0;
	if (region->family != NO_FAMILY)
		disband(region, true);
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
		if (region->family != NO_FAMILY)
			region->thread->following |= 1ULL << region->family;
		if (region->request.profile)
			add_sites(region, -1);
	}
	take_sample(region, &region->start);
}

void translator_region_pause(struct translator_region *region)
{
	struct thread *thread = region->thread;

	add_progress(region, region->counts);
	if (thread && thread->life == region->life) {
		if (region->request.profile)
			add_sites(region, 1);
		if (region->family != NO_FAMILY)
			thread->following &= ~(1ULL << region->family);
		note_escape(region, threads_release(thread));
	}
	region->running = false;
	region->thread = NULL;
	if (running_regions && --running_regions == 0 && !translator_held && translator_epoch & 1)
		translator_epoch++;
}

void translator_region_read(struct translator_region *region, struct translator_result *result)
{
	memcpy(result->counts, region->counts, sizeof(result->counts));
	if (region->running)
		add_progress(region, result->counts);
	result->gap = gap_for(region->escape);
	if (region->escape) {
		snprintf(region->detail, sizeof(region->detail), "the region %s",
			 result->gap.detail);
		result->gap.detail = region->detail;
	}
}

void translator_region_profile(struct translator_region *region, translator_site_visitor *visit,
			       void *context)
{
	profile_visit(engine.profile, region->sites, region->site_count,
		      region->counts[TRANSLATOR_INSTRUCTIONS], visit, context);
}
