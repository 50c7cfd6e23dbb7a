/*
 * The starts of blocks: pads for indirect branches, and the check of code that can change. Just
 * before every entry is a reload of the total, for those who come by a jump through x17.
 */
#include "emit.h"
#include "translator/engine/isa.h"

#define CHECKER FIRST_OF_PAIR
#define WIDE (1U << 30) /* of a load: 64 bits, not 32 */

static void put_comparison(struct builder *builder, int reg, uint32_t width, uintptr_t literal,
			   uintptr_t differs)
{
	put_relative(builder, (OP_LOAD_LITERAL & ~WIDE) | width, SCRATCH, literal);
	put(builder, OP_EOR | reg << 16 | SCRATCH << 5 | SCRATCH);
	put_relative(builder, OP_CBNZ, SCRATCH, differs);
}

/* Nothing falls into a pad, so its data can come first. */
static void put_pad(struct builder *builder)
{
	uintptr_t literal = builder_address(builder);

	set_state(builder, AT_TARGET);
	put_quad(builder, builder->block->pc);
	put_jump_through(builder, &builder->block->next_pad);
	builder_pad_here(builder);
	put_comparison(builder, LINK, WIDE, literal, literal + sizeof(uint64_t));
	put_thread_access(builder, OP_LOAD, LINK, SAVED(LINK));
	set_state(builder, 0);
}

/* A copy of the code, and after it the way out. */
static void put_stale_exit(struct builder *builder, const struct instruction *first, size_t count)
{
	for (size_t i = 0; i < count; i++)
		put(builder, first[i].shape.word);
	set_state(builder, BORROWED_PAIR);
	give_back_pair(builder);
	put_exit(builder, EXIT_STALE, first->pc);
}

static void put_verify(struct builder *builder, uintptr_t pc, size_t size, uintptr_t copy)
{
	borrow_pair(builder);
	put_constant(builder, CHECKER, pc);
	for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
		uint32_t width = size - done >= sizeof(uint64_t) ? WIDE : 0;

		put(builder, (OP_LOAD & ~WIDE) | width | done / (width ? 8 : 4) << 10 |
				     CHECKER << 5 | (CHECKER + 1));
		put_comparison(builder, CHECKER + 1, width, copy + done, copy + size);
		builder_mark(builder);
	}
	give_back_pair(builder);
	emitter.holds_total = false;
}

void isa_emit_entry(struct builder *builder, const struct instruction *first, bool pad,
		    size_t verify)
{
	uintptr_t copy = builder_address(builder);

	/* Blocks in an exclusive sequence depend on the one before, and cannot be entered. */
	if (emitter.store) {
		builder->block->findable = false;
		set_state(builder, emitter.state);
		return;
	}
	/* A branch that was not taken can pass over the reload. */
	if (!pad && emitter.skipped_to == builder->cursor && total_is_ready())
		*emitter.skip += 1 << 5;
	emitter = (struct emitter){ 0 };
	if (verify)
		put_stale_exit(builder, first, verify);
	if (pad)
		put_pad(builder);
	put_total_reload(builder);
	builder_entry_here(builder);
	if (verify)
		put_verify(builder, first->pc, verify * ISA_INSTRUCTION_SIZE, copy);
}

/* No store is tested here: see ISA_FETCHES_OWN_STORES. */
bool isa_stores_beyond_operand(const struct instruction *store)
{
	return true;
}

void isa_emit_store_test(struct builder *builder, const struct instruction *store,
			 const struct access *access)
{
}
