#include "translator/instruments/profiler.h"

#include "translator/engine/stacks.h"
#include "translator/instruments/call_stack.h"

#define COUNTED_EVENTS ((1U << TRANSLATOR_EVENT_COUNT) - 1)

/* One thread's part in one profiler. */
struct profiled_thread {
	struct log_reader reader;
	struct profiler *profiler;
	uint32_t owner;
	bool skips_path; /* the next one is a gate's own */
	struct call_stack stack;
	/* Where the last path was counted, in case it has to be taken back. */
	struct node *last_node;
};

unsigned profiler_features(const struct translator_request *request)
{
	unsigned features = (request->profile ? LOG_SITES : 0) | (request->stacks ? LOG_STACKS : 0);

	return features || request->events & ~COUNTED_EVENTS ? features | LOG_PATHS : 0;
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
	return profiler;
}

void profiler_release(struct profiler *profiler)
{
	if (FETCH_ADD(profiler->users, -1) == 1)
		memory_free(profiler, sizeof(*profiler) + tree_size(profiler->tree->events));
}

/* Return: false if the thread's work is not to be recorded just now. */
static bool prepare(struct profiled_thread *profiled, const struct thread *thread)
{
	struct profiler *profiler = profiled->profiler;
	const struct node *root = profiled->stack.root;
	uint32_t spans = LOAD(*profiler->open_spans);

	if (!LOAD(profiler->running) || (profiler->is_region && is_hiding(&thread->hidden)))
		return false;
	if (root && root->from == profiled->owner && root->to == spans)
		return true;
	struct node *fresh = tree_child(profiler->tree, 0, NODE_ROOT, profiled->owner, spans);

	if (fresh)
		call_stack_move(&profiled->stack, fresh);
	return fresh;
}

/* Return: the node that has the cost of @path, which ran in @frame. */
static inline struct node *count_path(const struct profiler *profiler, struct node *frame,
				      const struct path *path, unsigned other_events)
{
	struct tree *tree = profiler->tree;

	if (path->site && (path->has_lines || profiler->sites)) {
		struct node *leaf =
			tree_child(tree, tree_id(tree, frame), NODE_CODE, 0, path->site);

		if (leaf) {
			node_add(leaf, &leaf->runs, 1);
			return leaf;
		}
	}
	node_add(frame, &frame->counts[0], path->counts[TRANSLATOR_INSTRUCTIONS]);
	for (unsigned events = other_events, column = 1; events; events &= events - 1)
		node_add(frame, &frame->counts[column++], path->counts[__builtin_ctz(events)]);
	return frame;
}

static void read_batch(struct log_reader *reader, struct thread *thread, const struct batch *batch)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	const struct profiler profiler = *profiled->profiler;
	struct call_stack *stack = &profiled->stack;
	const union record *record = batch->records;
	unsigned other_events = profiler.tree->events & COUNTED_EVENTS & ~1U;
	struct node *node = NULL;
	uint64_t instructions = 0;

	if (!prepare(profiled, thread))
		return;
	if (profiled->skips_path)
		record += 1 + capture_operands(batch->paths[record->path].captures);
	profiled->skips_path = false;
	for (; record < batch->end; record++) {
		const struct path *path = &batch->paths[record->path];

		if (profiler.stacks && stack->now.leaving)
			call_stack_arrive(stack, path);
		node = profiler.stacks || profiler.sites
			       ? count_path(&profiler, stack->now.node, path, other_events)
			       : stack->root;
		instructions += path->counts[TRANSLATOR_INSTRUCTIONS];
		stack->now.leaving = path->transfer ? path : NULL;
		stack->now.leaving_sp = record->sp;
		if (__builtin_expect(path->captures, 0)) {
			if (path->captures & CAPTURE_REPEATS)
				tree_count(profiler.tree, node, TRANSLATOR_REP_ITERATIONS,
					   record[1].operand - record[2].operand);
			record += capture_operands(path->captures);
		}
	}
	node_add(stack->root, &stack->root->runs, instructions);
	profiled->last_node = node;
}

/* A system call is a block of its own, so only its one instruction is taken back. */
static void take_back_syscall(struct profiled_thread *profiled)
{
	struct tree *tree = profiled->profiler->tree;
	struct node *node = profiled->last_node;

	if (!node)
		return;
	node_add(node, &tree_node(tree, node->root)->runs, -1);
	tree_count(tree, node, TRANSLATOR_INSTRUCTIONS, -1);
	tree_count(tree, node, TRANSLATOR_SYSCALLS, -1);
	profiled->last_node = NULL;
}

static void notice(struct log_reader *reader, struct thread *thread, enum log_event event,
		   uintptr_t value)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	const struct profiler *profiler = profiled->profiler;

	if (!prepare(profiled, thread))
		return;
	if (event == LOG_HANDLER_ENTERED && profiler->stacks)
		call_stack_enter_handler(&profiled->stack, value, context_sp(&thread->context));
	else if (event == LOG_HANDLER_RETURNED && profiler->stacks)
		call_stack_leave_handler(&profiled->stack, value);
	else if (event == LOG_SYSCALL_UNDONE)
		take_back_syscall(profiled);
	else if (event == LOG_REPEATS_CUT_SHORT)
		tree_count(profiler->tree, profiled->stack.now.node, TRANSLATOR_REP_ITERATIONS,
			   value);
	else if (event == LOG_GATE_LEFT)
		profiled->skips_path = profiler->is_region;
}

void profiler_attach(struct profiler *profiler, struct thread *thread, uint32_t owner)
{
	struct log *log = log_of(thread);
	struct profiled_thread *profiled = log ? memory_allocate(sizeof(*profiled)) : NULL;

	if (!profiled || !call_stack_init(&profiled->stack, profiler->tree)) {
		memory_free(profiled, sizeof(*profiled));
		return;
	}
	log_flush(thread);
	FETCH_ADD(profiler->users, 1);
	profiled->reader = (struct log_reader){ log->readers, read_batch, notice };
	profiled->profiler = profiler;
	profiled->owner = tree_owner(owner);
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
		profiler_release(profiled->profiler);
		call_stack_free(&profiled->stack);
		memory_free(profiled, sizeof(*profiled));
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
			profiler_attach(profiler, child, 1 + FETCH_ADD(profiler->thread_count, 1));
	}
}

void profilers_after_fork(struct thread *thread, uint32_t owner)
{
	const struct log *log = thread->stack->log;

	detach(thread, NULL, false);
	if (log && log->readers)
		((struct profiled_thread *)log->readers)->owner = tree_owner(owner);
}
