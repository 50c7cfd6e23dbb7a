/* An instruction of a restartable sequence: see engine/rseq.h. */
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/rseq.h"

static void put_lookup_unspills(struct builder *builder)
{
	put_unspill(builder, RCX, SPILL_RCX);
	put_unspill(builder, R11, SPILL_R11);
	builder_set_state(builder, 0);
}

/* It comes first, to be within a short jump. Return: its address. */
static uintptr_t put_abort(struct builder *builder, const struct section *section)
{
	PUT(builder, 0xeb, 0);
	uint8_t *skipped = builder->cursor;

	put(builder, *(const unaligned32 *)(section->abort - 4), 4); /* the kernel checks this */
	builder_set_state(builder, BORROWED_LOOKUP);
	uintptr_t address = builder_address(builder);

	put_lookup_unspills(builder);
	put_exit(builder, ALWAYS, EXIT_ABORTED, section->abort);
	skipped[-1] = builder->cursor - skipped;
	return address;
}

void isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section)
{
	struct rseq_cs unused, *ours = rseq_descriptor();
	struct rseq_cs *descriptor = ours ? ours : &unused;

	borrow(builder, R11);
	put_additions(builder, R11);
	give_back(builder);
	descriptor->abort_ip = put_abort(builder, section);
	put_spill(builder, RCX, SPILL_RCX);
	put_spill(builder, R11, SPILL_R11);
	builder_set_state(builder, BORROWED_LOOKUP);
	put_thread_access(builder, OP_LOAD, R11, offsetof(struct thread, section));
	put_constant(builder, RCX, (uintptr_t)ours);
	PUT(builder, 0x49, 0x87, 0x0b); /* xchg %rcx, (%r11) */
	descriptor->start_ip = builder_address(builder);
	PUT(builder, 0xe3, descriptor->abort_ip - (descriptor->start_ip + 2)); /* jrcxz */
	put_lookup_unspills(builder);
	/* Only what can reach a CPU's data must be atomic, and that is copied as it is. */
	bool atomic = instruction->flow == FLOW_NEXT && instruction->shape.form == FORM_PLAIN &&
		      !instruction->shape.rip_relative;

	descriptor->post_commit_offset = builder_address(builder) +
					 (atomic ? instruction->length : 0) - descriptor->start_ip;
	put_instruction(builder, instruction);
}
