#include "translator/instruments/profiled_thread.h"

#include "translator/engine/stacks.h"
#include "translator/engine/symbols.h"

/* What one batch needs. Each common mix gets a loop of its own, with the rest left out. */
enum job {
	JOB_STACKS = 1 << 0,
	JOB_SITES = 1 << 1,
	JOB_MODEL = 1 << 2,
	JOB_HEAP = 1 << 3,
	JOB_OTHER_EVENTS = 1 << 4, /* counted events other than instructions */
};

#define OTHER_EVENTS TRANSLATOR_EVENTS(TRANSLATOR_BRANCHES, TRANSLATOR_EVENT_COUNT)
/* These are added where they happen, rather than for every path. */
#define RARE_EVENTS (1U << TRANSLATOR_SYSCALLS | 1U << TRANSLATOR_REP_ITERATIONS)
#define INLINE inline __attribute__((always_inline))

/* Return: false if the thread's work is not to be counted just now. */
static bool prepare(struct profiled_thread *profiled, const struct thread *thread)
{
	struct profiler *profiler = profiled->profiler;
	const struct node *root = profiled->stack.root;
	uint32_t spans = LOAD(*profiler->open_spans);

	if (profiler->awaits_allocator && symbols_have_allocator &&
	    SWAP_IF(profiler->awaits_allocator, true, false))
		FETCH_ADD(profiler->tree->unseen_allocators, -1);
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
static INLINE struct node *count_path(struct tree *tree, struct node *frame,
				      const struct path *path, unsigned jobs)
{
	if (jobs & JOB_SITES ? path->site : path->has_lines && path->site) {
		struct node *leaf = tree_child(tree, tree_id(tree, frame), NODE_CODE,
					       path->is_generated, path->site);

		if (leaf) {
			node_add(leaf, &leaf->runs, 1);
			return leaf;
		}
	}
	node_add(frame, &frame->counts[0], path->counts[TRANSLATOR_INSTRUCTIONS]);
	if (jobs & JOB_OTHER_EVENTS)
		for (unsigned rest = tree->events & OTHER_EVENTS & ~RARE_EVENTS; rest;
		     rest &= rest - 1)
			tree_count(tree, frame, __builtin_ctz(rest),
				   path->counts[__builtin_ctz(rest)]);
	return frame;
}

/* The model has run all paths up to and including this one. */
static void use_captures(struct profiled_thread *profiled, struct node *node,
			 const struct path *path, const union record *record)
{
	struct tree *tree = profiled->profiler->tree;

	if (path->captures == CAPTURE_ARGUMENTS) {
		if (tree->events & TRANSLATOR_HEAP_EVENTS)
			heap_enter(&profiled->heap, node, path, record);
		return;
	}
	if (path->captures == CAPTURE_REPEATS)
		tree_count(tree, node, TRANSLATOR_REP_ITERATIONS,
			   record[3].operand - record[4].operand);
	if (profiled->core && path->note)
		model_run_elements(profiled->core, path->captures, record + 1);
}

static INLINE void read_records(struct profiled_thread *profiled, const struct batch *batch,
				unsigned jobs)
{
	const struct path *const all_paths = batch->paths;
	struct tree *tree = profiled->profiler->tree;
	struct call_stack *stack = &profiled->stack;
	struct step *const first_step = jobs & JOB_MODEL ? &profiled->core->steps[1] : NULL;
	struct step *step = first_step;
	const uint64_t *addresses = batch->addresses;
	const struct path *leaving = stack->now.leaving;
	struct node *node = stack->root;
	uint64_t instructions = 0;

	for (const union record *record = batch->records, *end = batch->end; record < end;
	     record++) {
		const struct path *path = &all_paths[record->path];

		if (jobs & JOB_STACKS && leaving)
			call_stack_arrive(stack, path);
		if (jobs & (JOB_STACKS | JOB_SITES))
			node = count_path(tree, stack->now.node, path, jobs);
		instructions += path->counts[TRANSLATOR_INSTRUCTIONS];
		leaving = path->transfer ? path : NULL;
		if (jobs & JOB_STACKS) {
			stack->now.leaving = leaving;
			stack->now.leaving_sp = record->sp;
		}
		if (jobs & JOB_HEAP && profiled->heap.call.under_way &&
		    path->transfer == TRANSFER_RETURN)
			heap_return(&profiled->heap, record->sp, record + 1 == end);
		if (jobs & JOB_MODEL && path->note) {
			step->path = path;
			step++->node = node;
			if (step == first_step + SLICE_STEPS ||
			    (path->captures && path->captures != CAPTURE_ARGUMENTS)) {
				addresses = model_run(profiled->core, step - first_step, addresses);
				step = first_step;
			}
		}
		if (__builtin_expect(path->captures, 0)) {
			use_captures(profiled, node, path, record);
			record += capture_operands(path->captures);
		}
	}
	if (step != first_step)
		model_run(profiled->core, step - first_step, addresses);
	node_add(stack->root, &stack->root->runs, instructions);
	profiled->last_node = node;
}

static unsigned jobs_of(const struct profiled_thread *profiled)
{
	const struct profiler *profiler = profiled->profiler;
	unsigned events = profiler->tree->events;

	return (profiler->stacks ? JOB_STACKS : 0) | (profiler->sites ? JOB_SITES : 0) |
	       (profiled->core ? JOB_MODEL : 0) | (events & TRANSLATOR_HEAP_EVENTS ? JOB_HEAP : 0) |
	       (events & OTHER_EVENTS & ~RARE_EVENTS ? JOB_OTHER_EVENTS : 0);
}

void profiled_thread_read(struct log_reader *reader, struct thread *thread, const struct batch *all)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct batch batch = *all;

	if (!prepare(profiled, thread))
		return;
	if (profiled->skips_path)
		batch.addresses += batch.paths[batch.records++->path].addresses;
	profiled->skips_path = false;
	switch (jobs_of(profiled)) {
	case JOB_STACKS:
		read_records(profiled, &batch, JOB_STACKS);
		break;
	case JOB_SITES:
	case JOB_SITES | JOB_OTHER_EVENTS:
		read_records(profiled, &batch, JOB_SITES | JOB_OTHER_EVENTS);
		break;
	case JOB_MODEL:
		read_records(profiled, &batch, JOB_MODEL);
		break;
	case JOB_STACKS | JOB_MODEL | JOB_HEAP:
		read_records(profiled, &batch, JOB_STACKS | JOB_MODEL | JOB_HEAP);
		break;
	default:
		read_records(profiled, &batch, jobs_of(profiled));
	}
}

/* A system call is a block of its own, and the last of its path. A leaf has counted it already. */
static void count_syscall(struct profiled_thread *profiled, struct thread *thread)
{
	struct node *node = profiled->last_node;

	if (node && node->kind != NODE_CODE)
		tree_count(profiled->profiler->tree, node, TRANSLATOR_SYSCALLS, 1);
	if (profiled->core && profiled->profiler->tree->events >> TRANSLATOR_CYCLES) {
		model_enter_syscall(profiled->core, &thread->context);
		thread->stack->log->watched = true;
	}
}

static void take_back_syscall(struct profiled_thread *profiled)
{
	struct tree *tree = profiled->profiler->tree;
	struct node *node = profiled->last_node;

	if (profiled->core)
		profiled->core->in_syscall = false;
	if (!node)
		return;
	node_add(node, &tree_node(tree, node->root)->runs, -1);
	tree_count(tree, node, TRANSLATOR_INSTRUCTIONS, -1);
	tree_count(tree, node, TRANSLATOR_SYSCALLS, -1);
	profiled->last_node = NULL;
}

void profiled_thread_notice(struct log_reader *reader, struct thread *thread, enum log_event event,
			    uintptr_t value)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	const struct profiler *profiler = profiled->profiler;

	if (!prepare(profiled, thread))
		return;
	switch (event) {
	case LOG_HANDLER_ENTERED:
		if (profiler->stacks)
			call_stack_enter_handler(&profiled->stack, value,
						 context_sp(&thread->context));
		break;
	case LOG_HANDLER_RETURNED:
		if (profiler->stacks)
			call_stack_leave_handler(&profiled->stack, value);
		break;
	case LOG_SYSCALL:
		count_syscall(profiled, thread);
		break;
	case LOG_PAUSED:
		if (profiled->core)
			model_resume(profiled->core, &thread->context);
		heap_pause(&profiled->heap, &thread->context);
		thread->stack->log->watched |= heap_awaits_result(&profiled->heap);
		break;
	case LOG_SYSCALL_UNDONE:
		take_back_syscall(profiled);
		break;
	case LOG_REPEATS_CUT_SHORT:
		tree_count(profiler->tree, profiled->stack.now.node, TRANSLATOR_REP_ITERATIONS,
			   value);
		break;
	case LOG_GATE_LEFT:
		profiled->skips_path = profiler->is_region;
	}
}
