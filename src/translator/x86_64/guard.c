/* The instructions of a restartable sequence: see engine/rseq.h. */
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/rseq.h"

#define REX_W_MASK 0xf8
#define REX_W 0x48
#define FS_PREFIX 0x64
#define SECTION offsetof(struct thread, section)

uint64_t isa_registers_changed(const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;

	return instruction->flow != FLOW_NEXT || shape->only_compares ? 0 : shape->mentions;
}

/* Thread-local data is reached through fs, or from the pointer that lies at its offset 0. */
bool isa_finds_thread_area(const struct instruction *instruction)
{
	return instruction->shape.fs &&
	       (instruction->stores ||
		(instruction->length > 4 &&
		 displacement_at(instruction->bytes + instruction->length - 4) == 0));
}

bool isa_may_store_pointer(const struct instruction *instruction)
{
	const uint8_t *rex = instruction->bytes + (instruction->bytes[0] == FS_PREFIX);

	return instruction->shape.may_fault && (rex[0] & REX_W_MASK) == REX_W &&
	       (rex[1] == OP_STORE || rex[1] == OP_STORE_CONSTANT);
}

bool isa_is_constant(const uint8_t *code)
{
	return (code[-1] & ~7) == OP_MOVE_CONSTANT;
}

void isa_emit_section_start(struct builder *builder, const struct rseq_cs *descriptor)
{
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, R11, SECTION);
	put_constant(builder, R10, (uintptr_t)descriptor);
	PUT(builder, rex_wide(R10, R11), OP_STORE, modrm(0, R10, R11));
	give_back_pair(builder);
}

/* The kernel may abort at any point of this, and the abort then does it again. */
static void give_back_all(struct builder *builder)
{
	give_back(builder);
	give_back_pair(builder);
}

/* It comes first, to be within a short jump but outside the guard. Return: its address. */
static uintptr_t put_abort(struct builder *builder, const struct section *section)
{
	uint8_t *over = put_short_jump(builder, OP_SHORT_JUMP);
	unsigned state = builder->now.state, lasting_state = builder->lasting_state;

	put(builder, section_signature(section), 4);
	uintptr_t address = builder_address(builder);

	give_back_all(builder);
	hide_registers(builder, 0);
	put_exit(builder, ALWAYS, EXIT_ABORTED, section->abort);
	builder_set_lasting_state(builder, lasting_state);
	builder_set_state(builder, state);
	land_here(builder, over);
	return address;
}

/* Make @guard the thread's descriptor, unless it already is. rcx is 0 if there was none. */
static uint8_t *put_exchange(struct builder *builder, const struct rseq_cs *guard)
{
	put_constant(builder, R10, -(uintptr_t)guard);
	PUT(builder, 0x4a, OP_LEA, 0x0c, 0x11); /* lea (%rcx,%r10), %rcx */
	uint8_t *same = put_short_jump(builder, OP_JUMP_IF_RCX_ZERO);

	put_constant(builder, RCX, (uintptr_t)guard);
	PUT(builder, 0x49, 0x87, 0x0b); /* xchg %rcx, (%r11) */
	return same;
}

bool isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section, struct rseq_cs *guard)
{
	show_registers(builder, instruction->shape.mentions);
	put_addresses(builder, 0);
	release_pair(builder);
	borrow(builder, RCX);
	borrow_pair(builder);
	put_additions(builder, R11);
	put_thread_access(builder, OP_LOAD, R11, SECTION);
	uintptr_t abort = put_abort(builder, section), start = builder_address(builder);

	PUT(builder, rex_wide(RCX, R11), OP_LOAD, modrm(0, RCX, R11));
	uint8_t *same = guard ? put_exchange(builder, guard) : NULL;

	PUT(builder, OP_JUMP_IF_RCX_ZERO, abort - (builder_address(builder) + 2));
	if (same)
		land_here(builder, same);
	give_back_all(builder);
	uintptr_t copy = builder_address(builder);

	put_instruction(builder, instruction);
	/* An abort could not undo what an instruction that is not simply copied has borrowed. */
	bool atomic = builder_address(builder) == copy + instruction->length;

	if (guard)
		*guard = (struct rseq_cs){
			.start_ip = start,
			.post_commit_offset = (atomic ? builder_address(builder) : copy) - start,
			.abort_ip = abort,
		};
	put_pair_stores(builder, instruction->shape.changes_pair);
	if (instruction->flow == FLOW_NEXT)
		hide_registers(builder, instruction->shape.changes_cursors << R8);
	return atomic || !guard;
}
