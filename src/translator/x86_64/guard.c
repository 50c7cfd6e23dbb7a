/* An instruction of a restartable sequence: see engine/rseq.h. */
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/rseq.h"

/* The kernel may abort at any point of this, and the abort then does it again. */
static void give_back_all(struct builder *builder)
{
	give_back(builder);
	give_back_pair(builder);
}

/* It comes first, to be within a short jump. Return: its address. */
static uintptr_t put_abort(struct builder *builder, const struct section *section)
{
	PUT(builder, 0xeb, 0);
	uint8_t *skipped = builder->cursor;

	put(builder, *(const unaligned32 *)(section->abort - 4), 4); /* the kernel checks this */
	builder_set_state(builder, BORROWED_PAIR | BORROWED_SCRATCH | RCX);
	uintptr_t address = builder_address(builder);

	give_back_all(builder);
	put_exit(builder, ALWAYS, EXIT_ABORTED, section->abort);
	skipped[-1] = builder->cursor - skipped;
	return address;
}

void isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section)
{
	struct rseq_cs unused, *ours = rseq_descriptor();
	struct rseq_cs *descriptor = ours ? ours : &unused;

	put_additions_through_pair(builder);
	descriptor->abort_ip = put_abort(builder, section);
	borrow(builder, RCX);
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, R11, offsetof(struct thread, section));
	put_constant(builder, RCX, (uintptr_t)ours);
	PUT(builder, 0x49, 0x87, 0x0b); /* xchg %rcx, (%r11) */
	descriptor->start_ip = builder_address(builder);
	PUT(builder, 0xe3, descriptor->abort_ip - (descriptor->start_ip + 2)); /* jrcxz */
	give_back_all(builder);
	/* Only what can reach a CPU's data must be atomic, and that is copied as it is. */
	bool atomic = instruction->flow == FLOW_NEXT && instruction->shape.form == FORM_PLAIN &&
		      !instruction->shape.rip_relative;

	descriptor->post_commit_offset = builder_address(builder) +
					 (atomic ? instruction->length : 0) - descriptor->start_ip;
	put_instruction(builder, instruction);
	put_pair_stores(builder, instruction->shape.changes_pair);
}
