/* An instruction of a restartable sequence: see engine/rseq.h. */
#include "emit.h"
#include "translator/engine/isa.h"
#include "translator/engine/rseq.h"

#define POINTER FIRST_OF_PAIR
#define OLD (FIRST_OF_PAIR + 1)
#define OP_CBZ 0xb4000000
#define OP_LOAD_EXCLUSIVE 0xc85f7c00
#define OP_STORE_EXCLUSIVE 0xc8007c00

/* Return: its address. */
static uintptr_t put_abort(struct builder *builder, const struct section *section)
{
	put(builder, branch_word(4 * (intptr_t)ISA_INSTRUCTION_SIZE));
	put(builder, *(const uint32_t *)(section->abort - 4)); /* the kernel checks this */
	set_state(builder, BORROWED_PAIR);
	uintptr_t address = builder_address(builder);

	give_back_pair(builder);
	put_exit(builder, EXIT_ABORTED, section->abort);
	return address;
}

void isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section)
{
	struct rseq_cs unused, *ours = rseq_descriptor();
	struct rseq_cs *descriptor = ours ? ours : &unused;

	emitter.store = NULL;
	emitter.block_counted = false;
	put_counting(builder);
	descriptor->abort_ip = put_abort(builder, section);
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, POINTER, offsetof(struct thread, section));
	put_constant(builder, SCRATCH, (uintptr_t)ours);
	emitter.holds_total = false;
	uintptr_t again = builder_address(builder);

	put(builder, OP_LOAD_EXCLUSIVE | POINTER << 5 | OLD);
	put_relative(builder, OP_CBZ, OLD, descriptor->abort_ip);
	put(builder, OP_STORE_EXCLUSIVE | OLD << 16 | POINTER << 5 | SCRATCH);
	descriptor->start_ip = builder_address(builder);
	put_relative(builder, OP_CBNZ, OLD, again);
	give_back_pair(builder);
	/* Only what can reach a CPU's data must be atomic. An abort needs the engine's x18. */
	bool atomic = instruction->flow == FLOW_NEXT && instruction->shape.form == FORM_PLAIN &&
		      !(instruction->shape.mentions >> THREAD & 1);
	uintptr_t end = builder_address(builder);

	put_instruction(builder, instruction);
	descriptor->post_commit_offset =
		(atomic ? builder_address(builder) : end) - descriptor->start_ip;
	put_counting(builder);
}
