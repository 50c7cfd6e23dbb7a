#include "translator/instruments/profiled_thread.h"

#include "translator/engine/stacks.h"
#include "translator/instruments/model/memory.h"

/* What one batch needs. Each common mix gets a loop of its own, with the rest left out. */
enum job {
	JOB_STACKS = 1 << 0,
	JOB_SITES = 1 << 1,
	JOB_MODEL = 1 << 2,
	JOB_HEAP = 1 << 3,
	JOB_OTHER_EVENTS = 1 << 4, /* counted events other than instructions */
	JOB_SHARED = 1 << 5,	   /* other threads write to the same nodes */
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

static INLINE void add(unsigned jobs, struct node *node, uint64_t *count, uint64_t amount)
{
	if (jobs & JOB_SHARED)
		node_add(node, count, amount);
	else
		*count += amount;
}

/* Return: 0 if the path has no leaf of its own. */
static NOT_INLINE uint32_t find_leaf(struct profiled_thread *profiled, uint32_t frame,
				     const struct path *all_paths, uint32_t number)
{
	struct tree *tree = profiled->stack.tree;
	const struct path *path = &all_paths[number];
	const struct node *leaf =
		path->site ? tree_child(tree, frame, NODE_CODE, path->is_generated, path->site)
			   : NULL;
	uint32_t id = leaf ? tree_id(tree, leaf) : 0;

	/* Number 0 is for any path that a signal cut short. */
	if (number)
		recent_add(&profiled->recent,
			   &(struct recent_run){ .key = recent_key(frame, number), .node = id });
	return id;
}

static INLINE uint32_t leaf_of(struct profiled_thread *profiled, uint32_t frame,
			       const struct path *all_paths, uint32_t number)
{
	const struct recent_run *run = recent_entry(&profiled->recent, frame, number, 0);

	if (USUALLY(run->key == recent_key(frame, number) && !run->to))
		return run->node;
	return find_leaf(profiled, frame, all_paths, number);
}

/* Sums of the counts of paths, two bytes each, which holds those of a whole log. */
struct other_counts {
	uint64_t even, odd;
};

_Static_assert(TRANSLATOR_EVENT_COUNT <= 8 && (LOG_RECORDS + 32) * LONGEST_STREAK <= UINT16_MAX,
	       "the counts of a log must fit");

static INLINE void add_other_counts(struct other_counts *sums, const struct path *path)
{
	const uint64_t every_other_byte = 0x00ff00ff00ff00ff;

	sums->even += path->all_counts & every_other_byte;
	sums->odd += path->all_counts >> 8 & every_other_byte;
}

/* Give @frame the counts that it has gathered since it was last given any. */
static INLINE void pay_frame(const struct tree *tree, uint32_t frame, uint64_t instructions,
			     struct other_counts *others, unsigned jobs)
{
	struct node *node = tree_node(tree, frame);

	add(jobs, node, &node->instructions, instructions);
#pragma GCC unroll 8
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		if (jobs & JOB_OTHER_EVENTS && (OTHER_EVENTS & ~RARE_EVENTS) >> event & 1)
			tree_count(tree, node, event,
				   (uint16_t)((event % 2 ? others->odd : others->even) >>
					      event / 2 * 16));
	*others = (struct other_counts){ 0 };
}

/* These return the frame in which the next path runs, after @record's has left @frame. */
static INLINE uint32_t follow_return(struct profiled_thread *profiled, const struct tree *tree,
				     uint32_t frame, const struct path *all_paths,
				     const union record *record)
{
	struct call_stack *stack = &profiled->stack;
	const struct caller *caller = call_stack_find(stack, record->sp + ISA_RETURN_SIZE);

	if (!USUALLY(caller->return_pc == (uint32_t)all_paths[record[1].summary.path].pc &&
		     tree_node(tree, caller->node)->root == tree_node(tree, frame)->root))
		return call_stack_follow_slowly(stack, &profiled->recent, frame, all_paths, record);
	stack->now.sp = caller->own_sp;
	return caller->node;
}

static INLINE uint32_t follow_call(struct profiled_thread *profiled, const struct tree *tree,
				   uint32_t frame, const struct path *all_paths,
				   const union record *record, bool is_jump, unsigned jobs)
{
	struct call_stack *stack = &profiled->stack;
	uint64_t to = all_paths[record[1].summary.path].location;
	uint32_t sp = record->sp, path = record->summary.path;
	const struct recent_run *run = recent_entry(&profiled->recent, frame, path, to);

	if (!USUALLY(run->key == recent_key(frame, path) && run->to == to))
		return call_stack_follow_slowly(stack, &profiled->recent, frame, all_paths, record);
	struct caller *caller = is_jump ? NULL : call_stack_find(stack, sp);
	struct node *callee = tree_node(tree, run->node);

	if (!USUALLY(is_jump ? stack->now.sp == sp + ISA_RETURN_SIZE : caller->node))
		return call_stack_follow_slowly(stack, &profiled->recent, frame, all_paths, record);
	if (!is_jump) {
		*caller = (struct caller){ sp, run->return_pc, frame, stack->now.sp };
		stack->now.sp = sp;
	}
	add(jobs, callee, &callee->runs, !is_jump || run->calls);
	return run->frame;
}

static INLINE bool stays_in_function(const struct path *all_paths, const union record *record)
{
	uint64_t function = all_paths[record->summary.path].function;

	return function && all_paths[record[1].summary.path].function == function;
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
		memory_run_elements(profiled->core, path->captures, record + 1);
}

/* Read records up to @last, or to the first with operands. Return: that one. */
static INLINE const union record *read_slice(struct profiled_thread *profiled,
					     const struct batch *batch, const union record *last,
					     unsigned jobs)
{
	const struct path *const all_paths = batch->paths;
	const union record *record = batch->records;
	struct tree *const tree = profiled->stack.tree;
	uint32_t *step_node = jobs & JOB_MODEL ? &profiled->core->nodes[1] : NULL;
	uint32_t frame = tree_id(tree, profiled->stack.now.node);
	uint64_t instructions = 0, counted = 0; /* the second has those that some node has */
	struct other_counts others = { 0 };

	for (;; record++) {
		uint32_t word = record->summary.word, leaf = 0;
		bool is_last = !USUALLY(record != last);

		instructions += word >> SUMMARY_INSTRUCTIONS;
		if (jobs & JOB_MODEL)
			*step_node++ = frame;
		if (jobs & JOB_SITES || is_last ||
		    !USUALLY(!(word & (SUMMARY_LINES | SUMMARY_OPERANDS)))) {
			if (jobs & JOB_SITES || (jobs & JOB_STACKS && word & SUMMARY_LINES))
				leaf = leaf_of(profiled, frame, all_paths, record->summary.path);
			if (leaf) {
				add(jobs, tree_node(tree, leaf), &tree_node(tree, leaf)->runs, 1);
				counted += word >> SUMMARY_INSTRUCTIONS;
				if (jobs & JOB_MODEL)
					step_node[-1] = leaf;
			}
		}
		if (jobs & JOB_OTHER_EVENTS && !leaf)
			add_other_counts(&others, &all_paths[record->summary.path]);
		if (is_last || !USUALLY(!(word & SUMMARY_OPERANDS))) {
			profiled->last_node = tree_node(tree, leaf ? leaf : frame);
			break;
		}
		uint32_t transfer = word & SUMMARY_TRANSFER(7);

		if (!transfer)
			continue;
		if (jobs & JOB_HEAP && transfer == SUMMARY_TRANSFER(TRANSFER_RETURN))
			heap_return(&profiled->heap, record->sp, false);
		if (!(jobs & JOB_STACKS) || (transfer > SUMMARY_TRANSFER(TRANSFER_RETURN) &&
					     stays_in_function(all_paths, record)))
			continue;
		pay_frame(tree, frame, instructions - counted, &others, jobs);
		counted = instructions;
		if (transfer == SUMMARY_TRANSFER(TRANSFER_RETURN))
			frame = follow_return(profiled, tree, frame, all_paths, record);
		else if (transfer == SUMMARY_TRANSFER(TRANSFER_CALL))
			frame = follow_call(profiled, tree, frame, all_paths, record, false, jobs);
		else
			frame = follow_call(profiled, tree, frame, all_paths, record, true, jobs);
	}
	profiled->stack.now.node = tree_node(tree, frame);
	if (jobs & (JOB_STACKS | JOB_SITES))
		pay_frame(tree, frame, instructions - counted, &others, jobs);
	node_add(profiled->stack.root, &profiled->stack.root->runs, instructions);
	return record;
}

static unsigned jobs_of(const struct profiled_thread *profiled)
{
	const struct profiler *profiler = profiled->profiler;
	unsigned events = profiler->tree->events;

	return (profiler->stacks ? JOB_STACKS : 0) | (profiler->sites ? JOB_SITES : 0) |
	       (profiled->core ? JOB_MODEL : 0) | (events & TRANSLATOR_HEAP_EVENTS ? JOB_HEAP : 0) |
	       (events & OTHER_EVENTS & ~RARE_EVENTS ? JOB_OTHER_EVENTS : 0) |
	       (profiled->stack.root->shared ? JOB_SHARED : 0);
}

static const union record *read_slice_for(struct profiled_thread *profiled,
					  const struct batch *batch, const union record *last,
					  unsigned jobs)
{
	switch (jobs) {
	case JOB_STACKS:
		return read_slice(profiled, batch, last, JOB_STACKS);
	case JOB_STACKS | JOB_OTHER_EVENTS:
		return read_slice(profiled, batch, last, JOB_STACKS | JOB_OTHER_EVENTS);
	case JOB_SITES:
	case JOB_SITES | JOB_OTHER_EVENTS:
		return read_slice(profiled, batch, last, JOB_SITES | JOB_OTHER_EVENTS);
	case JOB_STACKS | JOB_MODEL | JOB_HEAP:
		return read_slice(profiled, batch, last, JOB_STACKS | JOB_MODEL | JOB_HEAP);
	default:
		return read_slice(profiled, batch, last, jobs);
	}
}

/* Where there is nothing to split the costs by, all are the root's. Return: the last record. */
static const union record *run_model_alone(struct profiled_thread *profiled, struct batch *batch,
					   const union record *last)
{
	struct model_core *core = profiled->core;
	struct node *root = profiled->last_node = profiled->stack.root;

	core->nodes[0] = tree_id(core->tree, root);
	core->node_mask = 0;
	size_t steps = model_run(core, batch, last);

	node_add(root, &root->runs, progress_instructions(core->progress[steps]));
	return &batch->records[steps - 1];
}

/* The transfer of a slice's last path waits until the next one shows where it led. */
static void read_next_slice(struct profiled_thread *profiled, struct batch *batch, unsigned jobs)
{
	struct stack_position *now = &profiled->stack.now;

	if (jobs & JOB_STACKS && now->leaving)
		call_stack_settle(&profiled->stack, &batch->paths[batch->records->summary.path]);
	const union record *last =
		batch->records - 1 +
		smaller(batch->end - batch->records, jobs & JOB_MODEL ? SLICE_PATHS : SIZE_MAX);

	if (jobs & JOB_MODEL && !(jobs & (JOB_STACKS | JOB_SITES | JOB_HEAP))) {
		last = run_model_alone(profiled, batch, last);
	} else {
		last = read_slice_for(profiled, batch, last, jobs);
		if (jobs & JOB_MODEL) {
			profiled->core->node_mask = STEPS - 1;
			model_run(profiled->core, batch, last);
		}
	}
	const struct path *path = &batch->paths[last->summary.path];

	now->leaving = path->transfer ? path : NULL;
	now->leaving_sp = last->sp;
	if (jobs & JOB_MODEL)
		batch->addresses +=
			progress_accesses(profiled->core->progress[last + 1 - batch->records]);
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
	node_add(node, &node->instructions, -1);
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
	case LOG_UNCOUNTED_RETURN:
		profiled->skips_path = profiler->is_region;
	}
}
