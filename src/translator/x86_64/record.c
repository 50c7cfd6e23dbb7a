/* The code that writes to a thread's log. */
#include "encode.h"
#include "translator/engine/isa.h"

#define CURSOR offsetof(struct thread, log_cursor)
#define OP_STORE_CONSTANT 0xc7
#define OP_JUMP_IF_RCX_ZERO 0xe3
#define IF_ZERO 4

/* @opcode between a register, of 64 bits if @wide, and memory near @base. */
static void put_near_access(struct builder *builder, uint8_t opcode, bool wide, int reg, int base,
			    int8_t offset)
{
	PUT(builder, rex_wide(reg, base) & ~(wide ? 0 : 8), opcode, modrm(1, reg, base));
	if ((base & 7) == RSP)
		PUT(builder, 0x24);
	PUT(builder, offset);
}

static void put_count_register(struct builder *builder, const struct instruction *instruction,
			       int8_t offset)
{
	put_near_access(builder, OP_STORE, true, RCX, R11, offset);
	if (!instruction->shape.address32)
		return;
	put_near_access(builder, OP_STORE_CONSTANT, false, 0, R11, (int8_t)(offset + 4));
	put(builder, 0, 4);
}

void put_record(struct builder *builder, int reg)
{
	const struct path *path = block_record(builder->block);
	int8_t operand = sizeof(union record);

	if (path->transfer)
		put_near_access(builder, OP_STORE, false, RSP, reg, offsetof(union record, sp));
	put_near_access(builder, OP_STORE_CONSTANT, false, 0, reg, offsetof(union record, path));
	put(builder, builder->block->path, 4);
	if (path->captures & CAPTURE_REPEATS) {
		put_count_register(builder, builder->block_end - 1, operand);
		put_count_register(builder, builder->block_end - 1, (int8_t)(operand + 8));
	}
}

void put_record_through_pair(struct builder *builder, const struct addition *addition)
{
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, R11, CURSOR);
	put_record(builder, R11);
	put_lea_add(builder, R11, addition->amount);
	put_thread_access(builder, OP_STORE, R11, CURSOR);
	builder_added(builder);
	put_unspill(builder, R11, SPILL_R11);
	builder_set_state(builder, 0);
}

void put_repeats_left(struct builder *builder, const struct instruction *instruction)
{
	borrow_pair(builder);
	put_thread_access(builder, OP_LOAD, R11, CURSOR);
	put_count_register(builder, instruction, -(int8_t)sizeof(union record));
	give_back_pair(builder);
}

/* Whether the trace overwrites the flags, from @first on, before anything reads them. */
static bool flags_are_dead(const struct builder *builder, const struct instruction *first)
{
	for (const struct instruction *at = first; at <= builder->last; at++) {
		if (at->shape.reads_flags || at->flow == FLOW_CONDITIONAL || at->flow > FLOW_JUMP)
			return false;
		if (at->shape.kills_flags)
			return true;
	}
	return false;
}

/* With live flags, the test is jrcxz. It reaches only a short way, and so the exit is in line. */
static void put_test_keeping_flags(struct builder *builder, uintptr_t pc)
{
	move_aside(builder, RCX);
	PUT(builder, GS_PREFIX, 0x0f, 0xb6, modrm(0, RCX, RSP), 0x25); /* movzbl ..., %ecx */
	put(builder, CURSOR + 1, 4);
	PUT(builder, OP_JUMP_IF_RCX_ZERO, 2, 0xeb, 0);
	uint8_t *skipped = builder->cursor;

	move_back(builder);
	put_exit(builder, ALWAYS, EXIT_LOG_FULL, pc);
	skipped[-1] = builder->cursor - skipped;
	builder_set_state(builder, MOVED_ASIDE(RCX));
	put_move(builder, RCX, R10);
	builder_set_state(builder, BORROWED_PAIR);
	put_unspill(builder, R10, SPILL_R10);
	builder_set_state(builder, 0);
}

void isa_emit_log_test(struct builder *builder, const struct instruction *first)
{
	if (!flags_are_dead(builder, first)) {
		put_test_keeping_flags(builder, first->pc);
		return;
	}
	PUT(builder, GS_PREFIX, 0x80, modrm(0, 7, RSP), 0x25); /* cmpb $0, ... */
	put(builder, CURSOR + 1, 4);
	PUT(builder, 0);
	put_exit(builder, IF_ZERO, EXIT_LOG_FULL, first->pc);
}
