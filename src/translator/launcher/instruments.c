/* Joins a run's threads to its profiler, and its markers to its spans. */
#include "translator/engine/sites.h"
#include "translator/instruments/model/model.h"
#include "translator/instruments/profiler.h"
#include "translator/instruments/spans.h"
#include "translator/launcher/harness.h"
#include "translator/launcher/process.h"
#include "translator/markers.h"

static struct profiler profiler;

static struct spans *run_spans(void)
{
	return ledger_part(process.ledger, process.ledger->spans_at);
}

/* A slot is used by one thread at a time, so its threads can share their nodes. */
static uint32_t slot_of(const struct thread *thread)
{
	return ledger_slot_of(process.ledger, thread);
}

/* Needs the lock, once there are other threads. */
static void start_log_unless_in_place(const struct thread *thread)
{
	if (process.ledger->site_counts_size && slot_of(thread) < SLOTS_WITH_SITES)
		log_add_features(LOG_SITES);
	else
		profiler_start_log(&process.ledger->request);
}

void instruments_start(struct thread *thread)
{
	const struct ledger *ledger = process.ledger;

	if (ledger->request.stable)
		harness_start();
	if (!ledger->tree_at)
		return;
	engine.sites = ledger_part(ledger, ledger->sites_at);
	start_log_unless_in_place(thread);
	profiler_init(&profiler, &ledger->request, ledger_part(ledger, ledger->tree_at));
	profiler.open_spans = &run_spans()->current;
	profiler_attach(&profiler, thread, slot_of(thread), false);
}

void instruments_add_thread(struct thread *child, struct thread *parent, bool is_process)
{
	profilers_forget(child);
	start_log_unless_in_place(child);
	if (profiler.tree)
		profiler_attach(&profiler, child, slot_of(child), !is_process);
	if (is_process)
		profiler_copy_stack(&profiler, child, parent);
	if (child->region.followed)
		profilers_inherit(child, parent);
}

void instruments_after_fork(struct thread *child)
{
	start_log_unless_in_place(child);
	profilers_after_fork(child, slot_of(child));
}

void instruments_assume_pages_touched(void)
{
	if (profiler.machine)
		pages_assume_touched(&profiler.machine->pages);
}

uint64_t instructions_so_far(void)
{
	uint64_t totals[TRANSLATOR_EVENT_COUNT];

	ledger_total(process.ledger, totals);
	return totals[TRANSLATOR_INSTRUCTIONS];
}

void instruments_mark_span(uint64_t owner, int marker, uint64_t argument)
{
	uint64_t totals[TRANSLATOR_EVENT_COUNT];

	ledger_total(process.ledger, totals);
	spans_mark(run_spans(), owner, marker, argument, totals);
}

static uint64_t choose_iterations(void)
{
	static uint64_t at_last_call;
	uint64_t before = at_last_call;

	note_variation(STEADY_SAW_BENCHMARKS);
	at_last_call = instructions_so_far();
	return harness_iterations(at_last_call - before);
}

void instruments_marker(struct thread *thread, int marker)
{
	struct context *context = &thread->context;

	log_flush(thread);
	if (marker == TRANSLATOR_MARKER_IS_TRANSLATED)
		context_set_result(context, 1);
	else if (marker == TRANSLATOR_MARKER_HEAP_SETTLER)
		context_set_result(context, (long)harness_heap_settler());
	else if (marker == TRANSLATOR_MARKER_CHOOSE_ITERATIONS)
		context_set_result(context, (long)choose_iterations());
	else if (marker == TRANSLATOR_MARKER_RESET_MODELS)
		profiler_reset_models(&profiler);
	else
		instruments_mark_span(span_owner_of(thread), marker, context_argument(context, 0));
}
