#include "translator/instruments/call_stack.h"

#include "translator/engine/sites.h"
#include "translator/engine/text.h"

#define FIRST_CALLER_MASK 255
/* How far below a function's entry the stack pointer may be, for a jump to stay in its frame. */
#define LARGEST_FRAME 65536
/* The same for a jump to the start of a function, as between the handlers of an interpreter. */
#define LARGEST_HANDLER_FRAME 1024
/* The arguments that a call may have pushed, which are gone when an exception lands. */
#define MOST_PUSHED 256

/* Stands for the last path when nothing has led to the next one, as a thread or handler starts. */
static const struct path nowhere = { .transfer = TRANSFER_NONE };

static size_t table_size(size_t mask)
{
	return sizeof(struct caller) * (mask + 1);
}

bool call_stack_init(struct call_stack *stack, struct tree *tree)
{
	*stack = (struct call_stack){ .tree = tree,
				      .now.leaving = &nowhere,
				      .callers = memory_allocate(table_size(FIRST_CALLER_MASK)),
				      .caller_mask = FIRST_CALLER_MASK };
	return stack->callers;
}

void call_stack_free(struct call_stack *stack)
{
	memory_free(stack->callers, table_size(stack->caller_mask));
}

void call_stack_copy(struct call_stack *stack, const struct call_stack *from)
{
	struct caller *callers = memory_allocate(table_size(from->caller_mask));

	if (!callers)
		return;
	call_stack_free(stack);
	bytes_copy(stack, from, sizeof(*stack));
	stack->callers = bytes_copy(callers, from->callers, table_size(from->caller_mask));
}

static bool grow(struct call_stack *stack)
{
	struct call_stack old = { .callers = stack->callers, .caller_mask = stack->caller_mask };
	struct caller *fresh = memory_allocate(table_size(2 * old.caller_mask + 1));

	if (!fresh)
		return false;
	stack->callers = fresh;
	stack->caller_mask = 2 * old.caller_mask + 1;
	for (size_t i = 0; i <= old.caller_mask; i++)
		if (old.callers[i].node)
			*call_stack_find(stack, old.callers[i].sp) = old.callers[i];
	call_stack_free(&old);
	return true;
}

/* With no memory for it, the return will find its caller unknown. */
static void remember_caller(struct call_stack *stack, uint32_t sp, uintptr_t return_pc)
{
	/* A sparse table is quick, but deep recursions and small threads need dense ones. */
	bool is_small = stack->caller_mask >= 8192 || stack->root->from == SMALL_THREADS_OWNER;
	size_t most = stack->caller_mask / (is_small ? 2 : 4);

	if (!call_stack_find(stack, sp)->node) {
		if (stack->caller_count >= most && !grow(stack))
			return;
		stack->caller_count++;
	}
	*call_stack_find(stack, sp) =
		(struct caller){ sp, return_pc, tree_id(stack->tree, stack->now.node),
				 stack->now.sp };
	stack->now.sp = sp;
}

/* Return: the node for a frame below @parent. In a full tree, that has lost its callers. */
static struct node *child_of(struct call_stack *stack, const struct node *parent,
			     enum node_kind kind, uint64_t from, uint64_t to)
{
	struct tree *tree = stack->tree;
	struct node *child = tree_child(tree, tree_id(tree, parent), kind, from, to);

	if (child)
		return child;
	struct node *lost = tree_child(tree, tree_id(tree, stack->root), NODE_ENTRY, 0, 0);

	child = lost ? tree_child(tree, tree_id(tree, lost), NODE_CALL, 0, to) : stack->root;
	return child ? child : lost;
}

static struct node *enter(struct call_stack *stack, enum node_kind kind, const struct path *path)
{
	const struct path *from = stack->now.leaving;
	struct node *child =
		child_of(stack, stack->now.node, kind,
			 kind == NODE_CALL && from->site ? from->last : 0, path->location);

	node_add(child, &child->runs, kind != NODE_UNKNOWN && child->kind != NODE_ROOT);
	stack->now.node = tree_node(stack->tree, child->folded);
	return child;
}

/* Return: the node for the same stack as @node, under the present root. */
static struct node *under_root(struct call_stack *stack, struct node *node)
{
	const struct node *copied = tree_node(stack->tree, node->root);
	struct node *copy = stack->root;

	if (copied == copy)
		return node;
	while (copied != node) {
		const struct node *next = node;

		while (tree_node(stack->tree, next->parent) != copied)
			next = tree_node(stack->tree, next->parent);
		copy = child_of(stack, copy, next->kind, next->from, next->to);
		copied = next;
	}
	return copy;
}

void call_stack_move(struct call_stack *stack, struct node *root)
{
	stack->root = root;
	stack->now.node = stack->now.node ? under_root(stack, stack->now.node) : root;
}

static void go_back_to(struct call_stack *stack, const struct caller *caller)
{
	stack->now.node = under_root(stack, tree_node(stack->tree, caller->node));
	stack->now.sp = caller->own_sp;
}

/* Return: false unless @sp is that of a frame to which longjmp or an exception could go back. */
static bool unwind(struct call_stack *stack, uint32_t sp)
{
	for (uint32_t pushed = 0; pushed <= MOST_PUSHED; pushed += 8) {
		const struct caller *caller = call_stack_find(stack, sp - pushed);

		if (caller->node) {
			go_back_to(stack, caller);
			return true;
		}
	}
	return false;
}

/* A jump back to the first instruction of the same function is a loop. */
static struct node *make_tail_call(struct call_stack *stack, const struct path *path)
{
	return stack->now.leaving->function != path->location ? enter(stack, NODE_CALL, path)
							      : NULL;
}

/* Return: how far @sp is below where it was at the start of the present function. */
static uint32_t depth_in_frame(const struct call_stack *stack, uint32_t sp)
{
	return stack->now.sp - ISA_RETURN_SIZE - sp;
}

static struct node *follow_indirect_jump(struct call_stack *stack, const struct path *path,
					 uint32_t sp)
{
	const struct caller *caller = call_stack_find(stack, sp);
	uint32_t depth = depth_in_frame(stack, sp);
	bool starts_function = path->function == path->location;
	bool leaves_object =
		location_object(path->location) != location_object(stack->now.leaving->last);

	if (caller->node && caller->return_pc == (uint32_t)path->pc) {
		go_back_to(stack, caller);
	} else if (depth < (starts_function ? LARGEST_HANDLER_FRAME : LARGEST_FRAME)) {
		if (depth ? starts_function && leaves_object : starts_function || leaves_object)
			return make_tail_call(stack, path);
	} else if (starts_function || !unwind(stack, sp)) {
		/* The dynamic linker, with nothing on its stack, jumps to the program's start. */
		bool starts_program = leaves_object && stack->now.node->kind == NODE_ENTRY;

		stack->now.node = stack->root;
		stack->now.sp = sp + ISA_RETURN_SIZE;
		enter(stack, starts_program ? NODE_ENTRY : NODE_UNKNOWN, path);
	}
	return NULL;
}

static void follow_return(struct call_stack *stack, const struct path *path, uint32_t sp)
{
	const struct caller *caller = call_stack_find(stack, stack->now.sp);
	bool to_caller = caller->return_pc == (uint32_t)path->pc;

	/* A region can return from the function in which it began, to one that it never saw. */
	if (!caller->node && stack->now.node->kind == NODE_ENTRY &&
	    call_stack_find(stack, sp)->return_pc != (uint32_t)path->pc) {
		stack->now.node = stack->root;
		enter(stack, NODE_ENTRY, path);
		return;
	}
	/* A return may also pop arguments, and a retpoline returns to somewhere else. */
	if (!caller->node || sp - stack->now.sp > (to_caller ? MOST_PUSHED : 0)) {
		follow_indirect_jump(stack, path, sp);
		return;
	}
	go_back_to(stack, caller);
	if (!caller->return_pc)
		enter(stack, NODE_ENTRY, path); /* the code that makes the call of sigreturn */
	else if (!to_caller)
		follow_indirect_jump(stack, path, sp);
}

struct node *call_stack_settle(struct call_stack *stack, const struct path *path)
{
	const struct path *from = stack->now.leaving;
	uint32_t sp = stack->now.leaving_sp;

	switch (from->transfer) {
	case TRANSFER_CALL:
		/* Either it called the next instruction, or a function that ran natively. */
		if (path->pc == from->end)
			break;
		remember_caller(stack, sp, from->end);
		return enter(stack, NODE_CALL, path);
	case TRANSFER_RETURN:
		follow_return(stack, path, sp + ISA_RETURN_SIZE);
		break;
	case TRANSFER_JUMP:
		/* With its frame still in place, a function is only jumping to its cold part. */
		if (path->function == path->location &&
		    depth_in_frame(stack, sp) - 1 >= LARGEST_FRAME)
			return make_tail_call(stack, path);
		break;
	case TRANSFER_INDIRECT_JUMP:
		if (!path->function || path->function != from->function)
			return follow_indirect_jump(stack, path, sp);
		break;
	default:
		enter(stack, NODE_ENTRY, path);
	}
	return NULL;
}

/* A call, or a jump from the top of a frame, will do the same when it next leads to that place. */
uint32_t call_stack_follow_slowly(struct call_stack *stack, struct recent *recent, uint32_t frame,
				  const struct path *all_paths, const union record *record)
{
	const struct tree *tree = stack->tree;
	const struct path *from = &all_paths[record->summary.path];
	const struct path *to = &all_paths[record[1].summary.path];
	bool is_call = from->transfer == TRANSFER_CALL;
	bool is_from_top = from->transfer > TRANSFER_RETURN && !depth_in_frame(stack, record->sp);
	uint32_t sp = stack->now.sp;

	stack->now = (struct stack_position){ tree_node(tree, frame), sp, from, record->sp };
	const struct node *callee = call_stack_settle(stack, to);
	uint32_t next = tree_id(tree, stack->now.node);

	if (callee ? callee->kind == NODE_CALL && (is_call || is_from_top)
		   : is_from_top && next == frame && stack->now.sp == sp)
		recent_add(recent, &(struct recent_run){ recent_key(frame, record->summary.path),
							 to->location,
							 callee ? tree_id(tree, callee) : frame,
							 next, callee != NULL, from->end });
	return next;
}

/* Handlers that never returned are overwritten in turn. */
void call_stack_enter_handler(struct call_stack *stack, uintptr_t frame, uintptr_t sp)
{
	stack->interruptions[stack->handler_count++ % NESTED_HANDLERS] =
		(struct interruption){ frame, stack->now };
	remember_caller(stack, sp + ISA_RETURN_SIZE, 0);
	stack->now.leaving = &nowhere;
}

void call_stack_leave_handler(struct call_stack *stack, uintptr_t frame)
{
	for (unsigned depth = 1; depth <= NESTED_HANDLERS; depth++) {
		struct interruption *interruption =
			&stack->interruptions[(stack->handler_count - depth) % NESTED_HANDLERS];

		if (interruption->frame == frame) {
			stack->handler_count -= depth;
			interruption->frame = 0;
			stack->now = interruption->position;
			stack->now.node = under_root(stack, stack->now.node);
			return;
		}
	}
	stack->now = (struct stack_position){ .node = stack->root, .leaving = &nowhere };
}
