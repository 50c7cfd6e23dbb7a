/*
 * The ends of blocks. x30 gets the program's own return addresses, so every return is an indirect
 * jump: the target goes into x30, and a table leads to a pad that checks it (entry.c).
 */
#include "emit.h"
#include "translator/engine/isa.h"

#define OP_AUTHENTICATE 0xdac11000
#define OP_AUTHENTICATE_ZERO 0xdac133e0
#define OP_INSERT_INDEX 0xb37d3c00 /* bfi ..., 3, 16 */
#define KEY_B 0x400
#define ALWAYS 14

void isa_emit_jump(struct builder *builder, uintptr_t target)
{
	put_total(builder);
	put_exit(builder, EXIT_BRANCH, target);
}

void isa_emit_uncounted_call(struct builder *builder, uintptr_t pc)
{
	put_constant(builder, 16, pc); /* any call may change x16 */
	put_constant(builder, SCRATCH, (uintptr_t)isa_uncounted_call);
	put_jump_to_scratch(builder);
}

static void put_program_register(struct builder *builder, int to, uint32_t from)
{
	if (STOLEN >> from & 1)
		put_thread_access(builder, OP_LOAD, to, SAVED(from));
	else if (to != (int)from)
		put_move(builder, to, (int)from);
}

/* Leave in x17 the target of retaa, braa or their kin. */
static void put_authentication(struct builder *builder, const struct instruction *instruction)
{
	uint32_t word = instruction->shape.word, modifier = field(word, 0, 5);
	bool returns = instruction->flow == FLOW_RETURN;

	put_program_register(builder, SCRATCH, returns ? LINK : field(word, 5, 5));
	if (STOLEN >> modifier & 1) {
		put_thread_access(builder, OP_STORE, LINK, SPILL_BORROWED);
		set_state(builder, BORROWED | LINK);
		put_program_register(builder, LINK, modifier);
		modifier = LINK;
	}
	put(builder, (returns || field(word, 24, 1) ? OP_AUTHENTICATE | modifier << 5
						    : OP_AUTHENTICATE_ZERO) |
			     (word & KEY_B) | SCRATCH);
}

static void put_indirect(struct builder *builder, const struct instruction *instruction)
{
	uint32_t word = instruction->shape.word;

	hide_registers(builder);
	if (instruction->flow == FLOW_INDIRECT_CALL) {
		put_constant(builder, SCRATCH, instruction->pc + instruction->length);
		put_thread_access(builder, OP_STORE, SCRATCH, SAVED(LINK));
	} else {
		put_thread_access(builder, OP_STORE, LINK, SAVED(LINK));
	}
	if (field(word, 11, 1)) {
		put_authentication(builder, instruction);
		put_move(builder, LINK, SCRATCH);
	} else {
		put_program_register(builder, LINK, field(word, 5, 5));
	}
	retire(builder);
	set_state(builder, AT_TARGET);
	put_countdown(builder, instruction);
	put_thread_access(builder, OP_LOAD, SCRATCH, SPILL_TABLE);
	put(builder, OP_INSERT_INDEX | LINK << 5 | SCRATCH);
	put_access(builder, OP_LOAD, SCRATCH, SCRATCH, 0);
	put_jump_to_scratch(builder);
}

/*
 * Only an unconditional branch may be patched while it runs, so the opposite condition skips one.
 * A signal on the way to it finds the branch not yet done, and its condition unchanged.
 */
static void put_conditional(struct builder *builder, const struct instruction *instruction)
{
	uint32_t word = instruction->shape.word;

	show_registers(builder, instruction->shape.mentions);
	uint32_t *skip = (uint32_t *)builder->cursor;
	struct emitter before = emitter;
	struct mark mark = builder->now;

	put(builder, NOP);
	put_counting(builder);
	put_countdown(builder, instruction);
	isa_emit_jump(builder, instruction->target);
	builder_mark(builder);
	builder->now = mark;
	emitter = before;
	retire(builder);
	if (is_flag_branch(word) && field(word, 0, 4) >= ALWAYS)
		return;
	word ^= is_flag_branch(word) ? 1 : 1 << 24;
	word &= ~(((1U << displacement_width(word)) - 1) << 5);
	*skip = word | ((uint32_t *)builder->cursor - skip) << 5;
	emitter.skip = skip;
	emitter.skipped_to = builder->cursor;
}

void put_branch(struct builder *builder, const struct instruction *instruction)
{
	uintptr_t next = instruction->pc + instruction->length;

	switch (instruction->flow) {
	case FLOW_CONDITIONAL:
		put_conditional(builder, instruction);
		break;
	case FLOW_CALL:
	case FLOW_JUMP:
		hide_registers(builder);
		if (instruction->flow == FLOW_CALL)
			put_constant(builder, LINK, next);
		put_countdown(builder, instruction);
		if (!builder_follows(builder, instruction))
			isa_emit_jump(builder, instruction->target);
		break;
	case FLOW_INDIRECT_CALL:
	case FLOW_INDIRECT_JUMP:
	case FLOW_RETURN:
		put_indirect(builder, instruction);
		break;
	default:
		put_exit(builder, builder_exit_kind(instruction), next);
	}
}
