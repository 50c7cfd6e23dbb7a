#include "translator/instruments/profiled_thread.h"

#include "translator/engine/stacks.h"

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

/* Return: false if the thread's work is not to be counted just now. */
static bool prepare(struct profiled_thread *profiled, const struct thread *thread)
{
	struct profiler *profiler = profiled->profiler;
	const struct node *root = profiled->stack.root;
	uint32_t spans = LOAD(*profiler->open_spans);

	heap_review(&profiled->heap);
	if (!LOAD(profiler->running) || (profiler->is_region && is_hiding(&thread->run.hidden)))
		return false;
	if (root && root->from == profiled->owner && root->to == spans)
		return true;
	struct node *fresh = tree_child(profiler->tree, 0, NODE_ROOT, profiled->owner, spans);

	if (fresh)
		call_stack_move(&profiled->stack, fresh);
	return fresh;
}

/* Return: NULL if the path has no leaf of its own. */
static struct node *find_leaf(struct tree *tree, const struct node *frame, const struct path *path)
{
	return path->site ? tree_child(tree, tree_id(tree, frame), NODE_CODE, path->is_generated,
				       path->site)
			  : NULL;
}

/* Return: the node that has the cost of a path, which ran in @frame. */
static INLINE struct node *count_path(struct profiled_thread *profiled, struct node *frame,
				      const struct path *path, union summary summary, unsigned jobs,
				      uint64_t *in_frame)
{
	struct tree *tree = profiled->stack.tree;

	if (jobs & JOB_SITES || summary.has_lines) {
		uint64_t key = (uintptr_t)frame / sizeof(uint64_t) << PATH_BITS | summary.path;
		struct recent_leaf *recent =
			&profiled->leaves[(summary.path + (uintptr_t)frame) & profiled->leaf_mask];

		/* Number 0 is for any path that a signal cut short. */
		if (__builtin_expect(recent->key != key, 0)) {
			*recent = (struct recent_leaf){ summary.path ? key : 0,
							find_leaf(tree, frame, path) };
			if (++profiled->leaf_misses == MISSES_BEFORE_GROWTH)
				profiled->leaf_mask = RECENT_LEAVES - 1;
		}
		if (__builtin_expect(recent->leaf != NULL, 1)) {
			node_add(recent->leaf, &recent->leaf->runs, 1);
			return recent->leaf;
		}
	}
	*in_frame += summary.instructions;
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
			   record[4].operand - record[5].operand);
	if (profiled->core && path->note)
		model_run_elements(profiled->core, path->captures, record + 1);
}

/* Read records up to @end, or up to and including one with operands. Return: the last of them. */
static INLINE const union record *read_slice(struct profiled_thread *profiled,
					     const struct batch *batch, const union record *end,
					     unsigned jobs)
{
	const struct path *const all_paths = batch->paths;
	const union record *record = batch->records;
	struct call_stack *stack = &profiled->stack;
	struct node **owner = jobs & JOB_MODEL ? &profiled->core->nodes[1] : NULL;
	struct node *frame = stack->now.node, *node = frame;
	uint64_t instructions = 0, in_frame = 0;

	for (;; record++) {
		union summary summary = record->summary;
		const struct path *path = &all_paths[summary.path];

		instructions += summary.instructions;
		if (jobs & (JOB_STACKS | JOB_SITES))
			node = count_path(profiled, frame, path, summary, jobs, &in_frame);
		if (jobs & JOB_MODEL)
			*owner++ = node;
		if (__builtin_expect(summary.has_operands || record + 1 == end, 0))
			break;
		if (!(jobs & (JOB_STACKS | JOB_HEAP)) || !summary.transfer)
			continue;
		if (jobs & JOB_HEAP && profiled->heap.call.under_way &&
		    summary.transfer == TRANSFER_RETURN)
			heap_return(&profiled->heap, record->sp, false);
		if (jobs & JOB_STACKS) {
			node_add(frame, &frame->counts[0], in_frame);
			in_frame = 0;
			frame = call_stack_follow(stack, frame, summary.transfer, path, record->sp,
						  &all_paths[record[1].summary.path]);
		}
	}
	node_add(frame, &frame->counts[0], in_frame);
	node_add(stack->root, &stack->root->runs, instructions);
	stack->now.node = frame;
	profiled->last_node = node;
	return record;
}

static unsigned jobs_of(const struct profiled_thread *profiled)
{
	const struct profiler *profiler = profiled->profiler;
	unsigned events = profiler->tree->events;

	return (profiler->stacks ? JOB_STACKS : 0) | (profiler->sites ? JOB_SITES : 0) |
	       (profiled->core ? JOB_MODEL : 0) | (events & TRANSLATOR_HEAP_EVENTS ? JOB_HEAP : 0) |
	       (events & OTHER_EVENTS & ~RARE_EVENTS ? JOB_OTHER_EVENTS : 0);
}

static const union record *read_slice_for(struct profiled_thread *profiled,
					  const struct batch *batch, unsigned jobs)
{
	const union record *end =
		batch->records +
		smaller(batch->end - batch->records, jobs & JOB_MODEL ? SLICE_PATHS : SIZE_MAX);

	switch (jobs) {
	case JOB_STACKS:
		return read_slice(profiled, batch, end, JOB_STACKS);
	case JOB_SITES:
	case JOB_SITES | JOB_OTHER_EVENTS:
		return read_slice(profiled, batch, end, JOB_SITES | JOB_OTHER_EVENTS);
	case JOB_MODEL:
		return read_slice(profiled, batch, end, JOB_MODEL);
	case JOB_STACKS | JOB_MODEL | JOB_HEAP:
		return read_slice(profiled, batch, end, JOB_STACKS | JOB_MODEL | JOB_HEAP);
	default:
		return read_slice(profiled, batch, end, jobs);
	}
}

/* The transfer of a slice's last path waits until the next one shows where it led. */
static void read_next_slice(struct profiled_thread *profiled, struct batch *batch, unsigned jobs)
{
	struct stack_position *now = &profiled->stack.now;

	if (jobs & JOB_STACKS && now->leaving)
		call_stack_settle(&profiled->stack, &batch->paths[batch->records->summary.path]);
	const union record *last = read_slice_for(profiled, batch, jobs);
	const struct path *path = &batch->paths[last->summary.path];

	now->leaving = path->transfer ? path : NULL;
	now->leaving_sp = last->sp;
	if (jobs & JOB_MODEL)
		batch->addresses = model_run(profiled->core, batch, last + 1 - batch->records);
	if (path->captures)
		use_captures(profiled, profiled->last_node, path, last);
	batch->records = last + 1 + capture_operands(path->captures);
	if (path->transfer == TRANSFER_RETURN)
		heap_return(&profiled->heap, last->sp, batch->records == batch->end);
}

void profiled_thread_read(struct log_reader *reader, struct thread *thread, const struct batch *all)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct batch batch = *all;

	if (!prepare(profiled, thread))
		return;
	if (profiled->skips_path)
		batch.addresses += batch.paths[batch.records++->summary.path].addresses;
	profiled->skips_path = false;
	for (unsigned jobs = jobs_of(profiled); batch.records < batch.end;)
		read_next_slice(profiled, &batch, jobs);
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
