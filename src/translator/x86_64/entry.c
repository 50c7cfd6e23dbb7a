/* The starts of blocks, with their pads for indirect branches. */
#include "cpu.h"
#include "translator/engine/isa.h"
#include "verify.h"

static void put_jump_to_next_pad(struct builder *builder)
{
	PUT(builder, 0xff, 0x25);
	put_relative(builder, chunk_address(&builder->block->next_pad));
}

/* rcx = r11 - @value */
static void put_difference(struct builder *builder, uintptr_t value)
{
	if (value < INT32_MAX) {
		PUT(builder, 0x49, OP_LEA, 0x8b); /* lea ...(%r11), %rcx */
		put(builder, -value, 4);
	} else {
		put_constant(builder, RCX, -value);
		PUT(builder, 0x4a, OP_LEA, 0x0c, 0x19); /* lea (%rcx,%r11), %rcx */
	}
}

/* The flags may be live, so the test is jrcxz, or else loop, which is not taken on a match. */
static void put_pad(struct builder *builder)
{
	uintptr_t pc = builder->block->pc, mismatch = builder_address(builder);

	builder_set_lasting_state(builder, 0);
	builder_set_state(builder, MOVED_ASIDE(RCX) | STATE_AT_TARGET);
	if (cpu_is_zen) {
		put_jump_to_next_pad(builder);
		builder_pad_here(builder);
		put_difference(builder, pc - 1);
		PUT(builder, 0xe2, mismatch - (builder_address(builder) + 2));
	} else {
		builder_pad_here(builder);
		put_difference(builder, pc);
		PUT(builder, OP_JUMP_IF_RCX_ZERO, 6);
		put_jump_to_next_pad(builder);
	}
	builder_set_state(builder, MOVED_ASIDE(RCX));
	move_back(builder);
	hide_registers(builder, ALL_REGISTERS);
}

void isa_emit_entry(struct builder *builder, const struct instruction *first, bool pad,
		    size_t verify)
{
	struct check check;

	if (verify)
		put_check_failure(builder, &check, first, verify);
	if (pad)
		put_pad(builder);
	builder_entry_here(builder);
	if (verify)
		put_check(builder, &check);
}
