/*
 * The ends of blocks. The stack holds the program's own return addresses, so every return is an
 * indirect jump: the target goes into r11, and a table leads to a pad that checks it (entry.c).
 */
#include "cpu.h"
#include "encode.h"
#include "translator/engine/isa.h"

#define FETCH_SIZE 32

void put_exit(struct builder *builder, int condition, enum exit_kind kind, uintptr_t target)
{
	size_t opcode_size = condition == ALWAYS ? 1 : 2;

	/* Another core must never fetch half of a displacement that is being patched. */
	while ((builder_address(builder) + opcode_size) % FETCH_SIZE > FETCH_SIZE - 4)
		PUT(builder, IGNORED_PREFIX);
	put(builder, condition == ALWAYS ? OP_JUMP : 0x800f | condition << 8, opcode_size);
	builder_exit(builder, kind, target);
	builder->cursor += 4;
}

void isa_emit_jump(struct builder *builder, uintptr_t target)
{
	put_exit(builder, ALWAYS, EXIT_BRANCH, target);
}

void isa_emit_uncounted_call(struct builder *builder, uintptr_t pc)
{
	show_registers(builder, ALL_REGISTERS);
	put_constant(builder, R11, pc);
	put_far_jump(builder, (uintptr_t)isa_uncounted_call);
}

/* In one store: the return could not be forwarded from two halves, and would stall. */
static void put_push(struct builder *builder, uintptr_t address)
{
	if (address == (uintptr_t)(int32_t)address) {
		PUT(builder, 0x68);
		put(builder, address, 4);
	} else {
		PUT(builder, 0xff, 0x35);
		put_relative(builder, builder_constant(builder, address));
	}
	builder_set_state(builder, builder->now.state | STATE_PUSHED);
}

/* Turn the operand of an indirect jump or call into a load of r11. */
static void put_target_load(struct builder *builder, const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;
	bool far =
		shape->rip_relative && !within_reach(builder_address(builder), instruction->target);

	if (far)
		put_constant(builder, R11, instruction->target);
	if (shape->fs)
		PUT(builder, 0x64);
	if (shape->address32)
		PUT(builder, 0x67);
	if (far) {
		PUT(builder, rex_wide(R11, R11), OP_LOAD, modrm(0, R11, R11));
		return;
	}
	uint8_t operand = instruction->bytes[shape->modrm];

	PUT(builder, rex_wide(R11, 0) | shape->rex_xb, OP_LOAD, modrm(operand >> 6, R11, operand));
	if (shape->rip_relative)
		put_relative(builder, instruction->target);
	else
		for (size_t i = shape->modrm + 1; i < instruction->length; i++)
			PUT(builder, instruction->bytes[i]);
}

void put_lookup(struct builder *builder)
{
	PUT(builder, 0x41, 0x0f, 0xb7, 0xcb); /* movzx %r11w, %ecx */
	PUT(builder, 0xff, 0x24, 0xcd);	      /* jmp *...(,%rcx,8) */
	put(builder, (uintptr_t)isa_lookup_table, 4);
}

static void put_indirect(struct builder *builder, const struct instruction *instruction)
{
	bool pops = instruction->shape.form == FORM_RETURN_AND_POP;

	borrow_pair(builder);
	if (instruction->flow != FLOW_RETURN)
		put_target_load(builder, instruction);
	move_aside(builder, RCX);
	put_additions(builder, RCX);
	show_registers(builder, ALL_REGISTERS);
	if (instruction->flow == FLOW_INDIRECT_CALL) {
		put_push(builder, instruction->pc + instruction->length);
	} else if (pops) {
		const uint8_t *size = instruction->bytes + instruction->length - 2;

		PUT(builder, 0x4c, OP_LOAD, 0x1c, 0x24); /* mov (%rsp), %r11 */
		PUT(builder, 0x48, OP_LEA, 0xa4, 0x24);	 /* lea ...(%rsp), %rsp */
		put(builder, 8 + size[0] + (size[1] << 8), 4);
	} else if (instruction->flow == FLOW_RETURN) {
		PUT(builder, 0x41, 0x5b); /* pop %r11 */
	}
	builder_retire(builder);
	builder_set_state(builder, MOVED_ASIDE(RCX) | STATE_AT_TARGET);
	if (branch_counts_down(instruction))
		put_lookup_counting_down(builder);
	else
		put_lookup(builder);
}

/* The instruction jumps over a short jump, which itself jumps over the exit. */
static void put_short_branch(struct builder *builder, const struct instruction *instruction)
{
	for (int i = 0; i < instruction->length - 1; i++)
		PUT(builder, instruction->bytes[i]);
	PUT(builder, 2);
	builder_retire(builder);
	uint8_t *skipped = put_short_jump(builder, OP_SHORT_JUMP);

	builder_set_state(builder, STATE_JUMPING);
	isa_emit_jump(builder, instruction->target);
	land_here(builder, skipped);
	builder_set_state(builder, 0);
}

static void put_conditional(struct builder *builder, const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;
	uint8_t opcode = instruction->bytes[shape->length - shape->relative_size - 1];

	if (shape->form == FORM_SHORT_BRANCH) {
		put_short_branch(builder, instruction);
		return;
	}
	if (shape->form == FORM_TRANSACTION) {
		/* A transaction may always abort; one that ran would undo its own counting. */
		PUT(builder, OP_MOVE_CONSTANT, 0, 0, 0, 0);
		isa_emit_jump(builder, instruction->target);
	} else if (branch_counts_down(instruction)) {
		put_conditional_counting_down(builder, opcode & 15, instruction->target);
	} else {
		put_exit(builder, opcode & 15, EXIT_BRANCH, instruction->target);
	}
	builder_retire(builder);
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
		if (instruction->flow == FLOW_CALL)
			put_push(builder, next);
		if (branch_counts_down(instruction))
			put_jump_counting_down(builder, instruction->target);
		else if (!builder_follows(builder, instruction))
			isa_emit_jump(builder, instruction->target);
		break;
	case FLOW_INDIRECT_CALL:
	case FLOW_INDIRECT_JUMP:
	case FLOW_RETURN:
		put_indirect(builder, instruction);
		break;
	default:
		put_exit(builder, ALWAYS, builder_exit_kind(instruction), next);
	}
}
