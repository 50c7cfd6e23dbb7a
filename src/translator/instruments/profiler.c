#include "translator/instruments/profiler.h"

#include "translator/engine/engine.h"
#include "translator/engine/stacks.h"
#include "translator/engine/text.h"
#include "translator/instruments/profiled_thread.h"

static unsigned log_features(const struct translator_request *request)
{
	unsigned events = request->events;

	return (request->profile ? LOG_SITES : 0) | (request->stacks ? LOG_STACKS : 0) |
	       (events & TRANSLATOR_MODEL_EVENTS ? LOG_ADDRESSES : 0) |
	       (events & TRANSLATOR_HEAP_EVENTS ? LOG_STACKS | LOG_ALLOCATORS : 0) |
	       (events >> TRANSLATOR_PEAK_HEAP_BYTES & 1 ? LOG_WATCH_ALLOCATORS : 0);
}

bool profiler_is_needed(const struct translator_request *request)
{
	return log_features(request);
}

bool profiler_only_counts_sites(const struct translator_request *request)
{
	return log_features(request) == LOG_SITES;
}

bool profiler_start_log(const struct translator_request *request)
{
	engine.annotate = path_costs_make;
	/* The models need to know how far each string instruction went. */
	if (request->events & TRANSLATOR_MODEL_EVENTS)
		engine_add_events(1U << TRANSLATOR_REP_ITERATIONS);
	return !profiler_is_needed(request) || log_add_features(LOG_KEPT | log_features(request));
}

void profiler_init(struct profiler *profiler, const struct translator_request *request,
		   struct tree *tree)
{
	static const uint32_t no_spans;

	*profiler = (struct profiler){ .tree = tree,
				       .stacks = request->stacks,
				       .sites = request->profile,
				       .open_spans = &no_spans,
				       .running = true,
				       .users = 1 };
	heap_visibility_init(&profiler->visibility, tree);
	if (request->events & TRANSLATOR_MODEL_EVENTS)
		profiler->machine = memory_allocate(sizeof(*profiler->machine));
}

struct profiler *profiler_create(const struct translator_request *request)
{
	struct profiler *profiler = memory_allocate(sizeof(*profiler) + tree_size(request->events));

	if (!profiler)
		return NULL;
	tree_init((struct tree *)(profiler + 1), request->events);
	profiler_init(profiler, request, (struct tree *)(profiler + 1));
	profiler->is_region = true;
	profiler->takes_threads = request->threads;
	if (profiler->machine)
		profiler->machine->pages.touched_at_first = true;
	return profiler;
}

void profiler_release(struct profiler *profiler)
{
	if (FETCH_ADD(profiler->users, -1) != 1)
		return;
	live_blocks_free(&profiler->blocks);
	shared_state_free(&profiler->shared);
	memory_free(profiler->own_core, sizeof(*profiler->own_core));
	memory_free(profiler->machine, sizeof(*profiler->machine));
	memory_free(profiler, sizeof(*profiler) + tree_size(profiler->tree->events));
}

void profiler_reset_models(struct profiler *profiler)
{
	if (profiler->machine)
		model_reset(profiler->machine);
}

static struct model_core *take_core(struct profiler *profiler, uint32_t owner)
{
	bool is_own = profiler->is_region && !owner;

	if (is_own && profiler->own_core)
		return profiler->own_core;
	struct model_core *core = profiler->machine ? memory_allocate(sizeof(*core)) : NULL;

	if (is_own)
		profiler->own_core = core;
	return core;
}

static struct profiled_thread *allocate_thread(struct log *log)
{
	struct profiled_thread *profiled = (struct profiled_thread *)log->reader_state;

	_Static_assert(sizeof(*profiled) <= sizeof(log->reader_state), "it must fit in the log");
	if (profiled->is_in_log)
		return memory_allocate(sizeof(*profiled));
	profiled->is_in_log = true;
	return profiled;
}

static void free_thread(struct profiled_thread *profiled)
{
	if (profiled->core != profiled->profiler->own_core)
		memory_free(profiled->core, sizeof(*profiled->core));
	profiler_release(profiled->profiler);
	call_stack_free(&profiled->stack);
	recent_free(&profiled->recent);
	if (profiled->is_in_log)
		bytes_fill(profiled, 0, sizeof(*profiled));
	else
		memory_free(profiled, sizeof(*profiled));
}

void profiler_attach(struct profiler *profiler, struct thread *thread, uint32_t owner, bool is_new)
{
	struct tree *tree = profiler->tree;
	struct log *log = log_of(thread);
	struct profiled_thread *profiled = log ? allocate_thread(log) : NULL;

	if (!profiled)
		return;
	FETCH_ADD(profiler->users, 1);
	profiled->profiler = profiler;
	profiled->owner = tree_owner(owner);
	profiled->heap.tree = tree;
	profiled->heap.visibility = &profiler->visibility;
	profiled->heap.blocks =
		tree->events >> TRANSLATOR_PEAK_HEAP_BYTES & 1 ? &profiler->blocks : NULL;
	profiled->core = take_core(profiler, owner);
	if (!call_stack_init(&profiled->stack, tree) || !recent_init(&profiled->recent) ||
	    (tree->events & TRANSLATOR_MODEL_EVENTS && !profiled->core)) {
		free_thread(profiled);
		return;
	}
	log_flush(thread);
	profiled->reader =
		(struct log_reader){ log->readers, profiled_thread_read, profiled_thread_notice };
	/* A region's own core keeps what it held at a pause. */
	if (!(is_new && small_thread_begin(profiled)) && profiled->core && !profiled->core->machine)
		small_thread_end(profiled);
	log->readers = &profiled->reader;
}

/* Detach the thread from @profiler, or with NULL from those of all regions. */
static void detach(struct thread *thread, const struct profiler *profiler, bool all)
{
	struct log *log = thread->stack->log;

	for (struct log_reader **link = log ? &log->readers : NULL; link && *link;) {
		struct profiled_thread *profiled = (struct profiled_thread *)*link;

		if (!all &&
		    (profiler ? profiled->profiler != profiler : !profiled->profiler->is_region)) {
			link = &(*link)->next;
			continue;
		}
		*link = profiled->reader.next;
		free_thread(profiled);
	}
}

void profiler_detach(struct profiler *profiler, struct thread *thread)
{
	detach(thread, profiler, false);
}

void profilers_forget(struct thread *thread)
{
	thread->log_cursor = NULL;
	detach(thread, NULL, true);
}

void profilers_inherit(struct thread *child, struct thread *parent)
{
	const struct log *log = parent->stack->log;

	for (struct log_reader *reader = log ? log->readers : NULL; reader; reader = reader->next) {
		struct profiler *profiler = ((struct profiled_thread *)reader)->profiler;

		if (profiler->takes_threads)
			profiler_attach(profiler, child, 1 + FETCH_ADD(profiler->thread_count, 1),
					true);
	}
}

static struct call_stack *stack_in(const struct profiler *profiler, const struct thread *thread)
{
	const struct log *log = thread->stack->log;

	for (struct log_reader *reader = log ? log->readers : NULL; reader; reader = reader->next) {
		if (((struct profiled_thread *)reader)->profiler == profiler)
			return &((struct profiled_thread *)reader)->stack;
	}
	return NULL;
}

void profiler_copy_stack(const struct profiler *profiler, struct thread *child,
			 struct thread *parent)
{
	struct call_stack *stack = stack_in(profiler, child), *from = stack_in(profiler, parent);

	if (stack && from)
		call_stack_copy(stack, from);
}

void profilers_after_fork(struct thread *thread, uint32_t owner)
{
	const struct log *log = thread->stack->log;

	detach(thread, NULL, false);
	if (!log || !log->readers)
		return;
	struct profiled_thread *profiled = (struct profiled_thread *)log->readers;
	struct profiler *profiler = profiled->profiler;

	profiled->owner = tree_owner(owner);
	profiler->blocks.lock = 0;
	/* The parent answers for what has been found so far. */
	profiler->visibility =
		(struct heap_visibility){ .findings = profiler->visibility.findings };
	shared_state_forget(&profiler->shared);
	small_thread_end(profiled);
}
