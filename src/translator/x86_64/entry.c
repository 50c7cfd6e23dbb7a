/* The starts of blocks, with their pads for indirect branches. */
#include "translator/engine/isa.h"
#include "verify.h"

/* The flags may be live, so the comparison is an addition by lea, and the test is jrcxz. */
static void put_pad(struct builder *builder)
{
	uintptr_t pc = builder->block->pc;

	builder_set_state(builder, MOVED_ASIDE(RCX) | STATE_AT_TARGET);
	builder_pad_here(builder);
	if (pc < INT32_MAX) {
		PUT(builder, 0x49, OP_LEA, 0x8b); /* lea ...(%r11), %rcx */
		put(builder, -pc, 4);
	} else {
		put_constant(builder, RCX, -pc);
		PUT(builder, 0x4a, OP_LEA, 0x0c, 0x19); /* lea (%rcx,%r11), %rcx */
	}
	PUT(builder, 0xe3, 6, 0xff, 0x25); /* jrcxz over a jump to the next pad */
	put_relative(builder, chunk_address(&builder->block->next_pad));
	builder_set_state(builder, MOVED_ASIDE(RCX));
	move_back(builder);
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
