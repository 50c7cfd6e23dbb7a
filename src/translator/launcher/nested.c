/*
 * A program that uses the library under a run gets its regions from the run's counters. The run
 * counts everything, so this keeps track of what a region would have left out.
 */
#include "translator/engine/family.h"
#include "translator/engine/query.h"
#include "translator/instruments/control.h"
#include "translator/launcher/process.h"
#include "translator/markers.h"

/* Call this before the change that may start hiding. */
static void start_hiding(struct thread *thread)
{
	if (!is_hiding(&thread->run.hidden))
		counters_total(&thread->counters, thread->run.hidden.since);
}

/* And this after the change that may end it. */
static void stop_hiding(struct thread *thread)
{
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	if (is_hiding(&thread->run.hidden))
		return;
	counters_total(&thread->counters, now);
	counts_add_change(thread->run.hidden.total, now, thread->run.hidden.since);
}

void nested_inherit(struct thread *child, const struct thread *parent)
{
	start_hiding(child);
	child->run.hidden.uncounted_calls = parent->run.hidden.uncounted_calls;
	child->run.hidden.frame = parent->run.hidden.frame;
}

void nested_handler_entered(struct thread *thread, const void *frame)
{
	start_hiding(thread);
	if (!thread->run.hidden.frame)
		thread->run.hidden.frame = frame;
}

void nested_handler_returned(struct thread *thread, const void *frame)
{
	if (thread->run.hidden.frame != frame)
		return;
	thread->run.hidden.frame = NULL;
	stop_hiding(thread);
}

static void enter_uncounted_call(struct thread *thread)
{
	struct hidden_work *hidden = &thread->run.hidden;

	/* The marker itself is a part of the uncounted call. */
	const struct path *marker = log_take_back(thread);

	log_flush(thread);
	if (!is_hiding(hidden)) {
		start_hiding(thread);
		hidden->since[TRANSLATOR_INSTRUCTIONS]--;
	}
	/* A handler that makes an uncounted call cannot be told from one that has jumped out. */
	if (hidden->frame) {
		hidden->frame = NULL;
		hidden->uncounted_calls = 0;
		hidden->handlers_abandoned++;
	}
	hidden->uncounted_calls++;
	if (marker)
		log_add_path(thread, marker);
}

static void leave_uncounted_call(struct thread *thread)
{
	uint64_t *total = thread->run.hidden.total;

	log_flush(thread);
	if (!thread->run.hidden.uncounted_calls || --thread->run.hidden.uncounted_calls)
		return;
	stop_hiding(thread);
	/* The uncounted call's return is still to come. */
	log_notify(thread, LOG_UNCOUNTED_RETURN, 0);
	total[TRANSLATOR_INSTRUCTIONS]++;
	total[TRANSLATOR_BRANCHES]++;
	total[TRANSLATOR_LOADS] += ISA_RETURN_LOADS && engine_counts(TRANSLATOR_LOADS);
}

static void answer_for_run(const struct thread *thread, struct run_query *query)
{
	const struct ledger *ledger = process.ledger;
	uint64_t visible[TRANSLATOR_EVENT_COUNT], own[TRANSLATOR_EVENT_COUNT];

	*query = (struct run_query){ .answered = true,
				     .stable = ledger->request.stable,
				     .real_timing = ledger->request.real_timing,
				     .escaped = LOAD(ledger->escape) };
	for (size_t i = 0; i < LOAD(ledger->slot_count); i++) {
		enum escape escape = ledger_escape(ledger, ledger_thread(ledger, i));

		query->escaped |= escape && escape != ESCAPE_NOT_STARTED;
	}
	ledger_total(ledger, query->counts);
	thread_visible_counts(thread, visible);
	counters_total(&thread->counters, own);
	counts_add_change(query->counts, visible, own);
}

static void answer(struct thread *thread, struct query *query)
{
	if (query->version == RUN_QUERY_VERSION) {
		answer_for_run(thread, (struct run_query *)query);
		return;
	}
	if (query->version == PROFILER_VERSION)
		profiler_control((struct profiler_call *)query, thread);
	if (query->version != QUERY_VERSION)
		return;
	query->answered = true;
	query->handlers_abandoned = thread->run.hidden.handlers_abandoned + LOAD(engine.doubts);
	thread_visible_counts(thread, query->counts);
	lock_take(&engine.lock);
	engine_add_events(query->events);
	if (query->family >= 0 && query->family < MOST_FAMILIES) {
		if (query->disband)
			family_disband(query->family);
		family_follow(thread, query->family, query->following);
		query->family_escaped = family_add(query->family, query->counts);
	}
	lock_release(&engine.lock);
}

void nested_marker(struct thread *thread, int marker)
{
	if (marker == TRANSLATOR_MARKER_UNCOUNTED_ENTRY)
		enter_uncounted_call(thread);
	else if (marker == TRANSLATOR_MARKER_UNCOUNTED_RETURN)
		leave_uncounted_call(thread);
	else
		answer(thread, (struct query *)context_argument(&thread->context, 0));
}
