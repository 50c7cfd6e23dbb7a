/* The body of a block: the program's instructions, with the additions that count them. */
#include "encode.h"
#include "translator/engine/isa.h"

#define REP_ITERATIONS offsetof(struct thread, counters.direct[TRANSLATOR_REP_ITERATIONS])
#define REP_UNUSED offsetof(struct thread, counters.rep_unused)

/* Return: the next addition that the block has to make, or one of amount 0. */
static struct addition next_addition(const struct builder *builder)
{
	struct addition additions[MOST_ADDITIONS];

	return builder->now.added < block_additions(builder->block, additions)
		       ? additions[builder->now.added]
		       : (struct addition){ 0 };
}

/* Those to the log's cursors come after those to counters. */
static bool is_to_counter(struct addition addition)
{
	return addition.amount && addition.offset != THREAD_LOG_CURSOR &&
	       addition.offset != THREAD_ADDRESS_CURSOR;
}

static void put_addition(struct builder *builder, struct addition addition, int spare)
{
	int reg = cursor_register(builder, addition.offset);

	if (reg == NO_REGISTER)
		put_thread_access(builder, OP_LOAD, reg = spare, addition.offset);
	if (addition.path)
		put_record(builder, reg);
	put_lea_add(builder, reg, addition.amount);
	if (reg == spare)
		put_thread_access(builder, OP_STORE, reg, addition.offset);
	builder_added(builder);
}

void put_additions(struct builder *builder, int reg)
{
	for (struct addition next; (next = next_addition(builder)).amount;)
		put_addition(builder, next, reg);
}

/* For where no register is known to be free. */
static void put_remaining_additions(struct builder *builder)
{
	for (struct addition next; (next = next_addition(builder)).amount;) {
		if (cursor_register(builder, next.offset) == NO_REGISTER)
			take_r11(builder);
		put_addition(builder, next, R11);
	}
}

void put_pair_stores(struct builder *builder, unsigned changed)
{
	if (changed & 1)
		put_spill(builder, R10, SPILL_R10);
	if (changed & 2)
		put_spill(builder, R11, SPILL_R11);
}

/* Return: the copy. */
static uint8_t *put_bytes(struct builder *builder, const struct instruction *instruction)
{
	uint8_t *copy = builder->cursor;

	((unaligned64 *)copy)[0] = ((const unaligned64 *)instruction->bytes)[0];
	((unaligned64 *)copy)[1] = ((const unaligned64 *)instruction->bytes)[1];
	builder->cursor += instruction->length;
	return copy;
}

static void put_copy(struct builder *builder, const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;
	bool far =
		shape->rip_relative && !within_reach(builder_address(builder), instruction->target);

	if (far) {
		borrow(builder, shape->spare);
		put_constant(builder, shape->spare, instruction->target);
	}
	uint8_t *operand = put_bytes(builder, instruction) + shape->modrm;

	if (shape->rip_relative)
		*(unaligned32 *)(operand + 1) =
			far ? 0 : instruction->target - builder_address(builder);
	if (far)
		*operand = modrm(2, *operand >> 3, shape->spare);
	builder_retire(builder);
	if (far)
		give_back(builder);
}

/* Add rcx to the counter at @offset, and go from there on in @state. */
static void put_rep_addition(struct builder *builder, const struct instruction *instruction,
			     uint32_t offset, unsigned state)
{
	borrow_pair(builder);
	PUT(builder, instruction->shape.address32 ? 0x44 : 0x4c, OP_LOAD, modrm(3, R10, RCX));
	put_thread_access(builder, OP_LOAD, R11, offset);
	PUT(builder, 0x4f, OP_LEA, 0x1c, 0x13); /* lea (%r11,%r10), %r11 */
	put_thread_access(builder, OP_STORE, R11, offset);
	builder_set_state(builder, state | BORROWED_PAIR);
	give_back_pair(builder);
}

static void put_counted_rep(struct builder *builder, const struct instruction *instruction)
{
	bool recorded = block_record(builder->block);

	put_rep_addition(builder, instruction, REP_ITERATIONS,
			 STATE_REPEATING | (instruction->shape.address32 ? STATE_RCX_32 : 0) |
				 (recorded ? STATE_RECORDED : 0));
	put_copy(builder, instruction);
	if (recorded)
		put_repeats_left(builder, instruction);
	put_rep_addition(builder, instruction, REP_UNUSED, 0);
}

/* The program's buffer is sized for the stable CPU, which has only the first three components. */
static void put_masked_xsave(struct builder *builder, const struct instruction *instruction)
{
	put_spill(builder, RAX, SPILL_MASK);
	builder_set_state(builder, STATE_MASKED);
	PUT(builder, OP_LEA, 0x04, 0xc5, 0, 0, 0, 0); /* eax *= 8 */
	PUT(builder, OP_LEA, 0x04, 0x85, 0, 0, 0, 0); /* eax *= 4 */
	PUT(builder, 0x0f, 0xb6, 0xc0);		      /* movzx %al, %eax */
	PUT(builder, OP_LEA, 0x04, 0xc5, 0, 0, 0, 0); /* eax *= 8 */
	PUT(builder, 0x0f, 0xb6, 0xc4);		      /* movzx %ah, %eax */
	put_copy(builder, instruction);
	put_unspill(builder, RAX, SPILL_MASK);
	builder_set_state(builder, 0);
}

void put_instruction(struct builder *builder, const struct instruction *instruction)
{
	enum form form = instruction->shape.form;

	if (instruction->flow != FLOW_NEXT && instruction->flow != FLOW_TRAP)
		put_branch(builder, instruction);
	else if (form == FORM_NOP)
		builder_retire(builder);
	else if (form == FORM_REP && engine_counts(TRANSLATOR_REP_ITERATIONS))
		put_counted_rep(builder, instruction);
	else if (form == FORM_XSAVE && engine.stable)
		put_masked_xsave(builder, instruction);
	else
		put_copy(builder, instruction);
	/*
	 * If it has set the trap flag, the first step is over one of these: see on_signal(). The
	 * other keeps that trap ahead of any nops that follow, which have no code.
	 */
	if (form == FORM_POP_FLAGS)
		PUT(builder, 0x90, 0x90);
}

/* How the additions can be made just before an instruction, cheapest last. */
enum opportunity {
	NONE,
	THROUGH_DEAD_REGISTER,
	OVER_FLAGS_THAT_A_FAULT_SHOWS,
	OVER_FLAGS,
};

static enum opportunity opportunity_at(const struct instruction *instruction)
{
	if (instruction->shape.kills_flags)
		return instruction->shape.may_fault ? OVER_FLAGS_THAT_A_FAULT_SHOWS : OVER_FLAGS;
	return instruction->shape.dead != NO_REGISTER ? THROUGH_DEAD_REGISTER : NONE;
}

static bool looks_up(const struct instruction *instruction)
{
	return instruction->flow == FLOW_INDIRECT_CALL || instruction->flow == FLOW_INDIRECT_JUMP ||
	       instruction->flow == FLOW_RETURN;
}

bool flags_die_after(const struct instruction *last)
{
	struct instruction next;

	if (last->flow != FLOW_NEXT && last->flow != FLOW_JUMP && last->flow != FLOW_CALL)
		return false;
	for (int i = 0; i < LONGEST_PEEK; i++, last = &next) {
		if (last->flow == FLOW_NEXT &&
		    (!last->shape.ignores_flags || last->shape.may_fault))
			return false;
		if (!builder_peek(&next,
				  last->flow == FLOW_NEXT ? last->pc + last->length : last->target))
			return false;
		if (next.shape.kills_flags)
			return true;
		if (next.flow != FLOW_NEXT && next.flow != FLOW_JUMP && next.flow != FLOW_CALL)
			return false;
	}
	return false;
}

/* Return: where in the block the additions are best made, or @end; and in *@best how. */
static const struct instruction *find_place(const struct instruction *first,
					    const struct instruction *end, enum opportunity *best)
{
	const struct instruction *place = end;

	for (const struct instruction *at = first; at < end && *best != OVER_FLAGS; at++) {
		if (opportunity_at(at) > *best) {
			*best = opportunity_at(at);
			place = at;
		}
	}
	if (*best > THROUGH_DEAD_REGISTER || !flags_die_after(end - 1))
		return place;
	*best = OVER_FLAGS;
	return end - 1;
}

/* Return: what @at changes of the pair, if that is the last change before it could be borrowed. */
static unsigned last_changes(const struct instruction *at, const struct instruction *end)
{
	unsigned changed = at->shape.changes_pair;

	/* Writing to the log may borrow the pair before any instruction. */
	while (changed && !(engine.log & LOG_KEPT) && ++at < end && at->shape.form != FORM_REP)
		changed &= ~at->shape.changes_pair;
	return changed;
}

/* Whether the instruction, or the code that stands in for it, may use r10 or r11. */
static bool needs_pair(const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;

	return shape->mentions >> R10 & 3 || shape->changes_pair || shape->form > FORM_NOP ||
	       shape->rip_relative;
}

static void put_counting(struct builder *builder, const struct instruction *at,
			 enum opportunity how)
{
	for (struct addition next; is_to_counter(next = next_addition(builder));) {
		if (how == NONE) {
			take_r11(builder);
			put_addition(builder, next, R11);
		} else if (how == THROUGH_DEAD_REGISTER) {
			put_addition(builder, next, at->shape.dead);
		} else {
			put_thread_access(builder, OP_WITH_BYTE, 0, next.offset);
			PUT(builder, next.amount);
			builder_added(builder);
		}
	}
}

void isa_emit_block(struct builder *builder, const struct instruction *first)
{
	const struct instruction *end = first + builder->block->count, *last = end - 1,
				 *place = end;
	const struct path *record = block_record(builder->block);
	/* A lookup borrows registers anyway, and so makes what additions are left. But a capture
	 * needs those registers, and an allocator may start with a lookup. */
	bool by_lookup = looks_up(last) && !(record && record->captures);
	enum opportunity best = NONE;
	unsigned changed = 0;

	if (block_has_additions(builder->block))
		place = find_place(first, end, &best);
	if (best == NONE && !by_lookup)
		place = first;
	for (const struct instruction *at = first; at < end; at++) {
		show_registers(builder, at->shape.mentions);
		changed |= at->shape.changes_cursors << R8;
		if (engine.log & LOG_ADDRESSES)
			put_addresses(builder, at - first);
		if (at == place && needs_pair(at))
			release_pair(builder);
		if (at == place)
			put_counting(builder, at, best);
		if (at == last && !looks_up(last) &&
		    (at->flow != FLOW_NEXT || !(at->shape.mentions >> R8 & 3)))
			hide_registers(builder, changed);
		/* A record holds registers as the last instruction finds them. */
		if (at == last && !by_lookup)
			put_remaining_additions(builder);
		if (at == last || needs_pair(at))
			release_pair(builder);
		put_instruction(builder, at);
		put_pair_stores(builder, last_changes(at, end));
	}
	if (last->flow == FLOW_NEXT)
		hide_registers(builder, changed);
}
