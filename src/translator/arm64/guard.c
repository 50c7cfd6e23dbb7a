/* The instructions of a restartable sequence: see engine/rseq.h. */
#include "emit.h"
#include "translator/engine/isa.h"
#include "translator/engine/rseq.h"

#define POINTER FIRST_OF_PAIR
#define OLD (FIRST_OF_PAIR + 1)
#define OP_CBZ 0xb4000000
#define OP_LOAD_EXCLUSIVE 0xc85f7c00
#define OP_STORE_EXCLUSIVE 0xc8007c00
#define OP_READ_THREAD_POINTER 0xd53bd040
#define WIDE_STORE_MASK 0xfec00000
#define OP_WIDE_STORE 0xf8000000 /* str and stur of 64 bits, with any address */

uint64_t isa_registers_changed(const struct instruction *instruction)
{
	uint32_t mentions = instruction->flow == FLOW_NEXT ? instruction->shape.mentions : 0;

	return instruction->shape.form >= FORM_CONSTANT ? 1U << field(instruction->shape.word, 0, 5)
							: mentions;
}

bool isa_finds_thread_area(const struct instruction *instruction)
{
	return (instruction->shape.word & ~31U) == OP_READ_THREAD_POINTER;
}

bool isa_may_store_pointer(const struct instruction *instruction)
{
	uint32_t word = instruction->shape.word;

	return (word & WIDE_STORE_MASK) == OP_WIDE_STORE && field(word, 5, 5) != ISA_STACK_POINTER;
}

/* An instruction holds at most half of such a constant. */
bool isa_is_constant(const uint8_t *code)
{
	return false;
}

/* Borrow the pair, with the address of the thread's rseq_cs in POINTER and @descriptor in x17. */
static void put_operands(struct builder *builder, const struct rseq_cs *descriptor)
{
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, POINTER, offsetof(struct thread, section));
	put_constant(builder, SCRATCH, (uintptr_t)descriptor);
	emitter.holds_total = false;
}

void isa_emit_section_start(struct builder *builder, const struct rseq_cs *descriptor)
{
	put_operands(builder, descriptor);
	put_access(builder, OP_STORE, SCRATCH, POINTER, 0);
	give_back_pair(builder);
}

/* Return: its address. */
static uintptr_t put_abort(struct builder *builder, const struct section *section)
{
	put(builder, branch_word(4 * (intptr_t)ISA_INSTRUCTION_SIZE));
	put(builder, section_signature(section));
	set_state(builder, BORROWED_PAIR);
	uintptr_t address = builder_address(builder);

	give_back_pair(builder);
	put_exit(builder, EXIT_ABORTED, section->abort);
	return address;
}

/* Abort if the thread has no descriptor, and else make @guard its descriptor. */
static void put_exchange(struct builder *builder, struct rseq_cs *guard, uintptr_t abort)
{
	uintptr_t again = builder_address(builder);

	put(builder, OP_LOAD_EXCLUSIVE | POINTER << 5 | OLD);
	put_relative(builder, OP_CBZ, OLD, abort);
	put(builder, OP_STORE_EXCLUSIVE | OLD << 16 | POINTER << 5 | SCRATCH);
	guard->start_ip = builder_address(builder);
	guard->abort_ip = abort;
	put_relative(builder, OP_CBNZ, OLD, again);
}

bool isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section, struct rseq_cs *guard)
{
	emitter.store = NULL;
	emitter.block_counted = false;
	put_counting(builder);
	put_addresses(builder, 0);
	put_captures(builder);
	uintptr_t abort = put_abort(builder, section);

	put_operands(builder, guard);
	if (guard) {
		put_exchange(builder, guard, abort);
	} else {
		put_access(builder, OP_LOAD, OLD, POINTER, 0);
		put_relative(builder, OP_CBZ, OLD, abort);
	}
	give_back_pair(builder);
	/* An abort needs the engine's x18. A literal is no CPU's data. */
	bool atomic =
		instruction->shape.form < FORM_NOP && !(instruction->shape.mentions >> THREAD & 1);
	uintptr_t copy = builder_address(builder);

	put_instruction(builder, instruction);
	if (guard)
		guard->post_commit_offset =
			(atomic ? builder_address(builder) : copy) - guard->start_ip;
	put_counting(builder);
	return atomic || !guard || instruction->shape.form == FORM_LITERAL;
}
