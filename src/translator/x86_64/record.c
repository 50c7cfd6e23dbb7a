/* The code that writes to a thread's log. */
#include "encode.h"
#include "translator/engine/isa.h"

#define IF_ZERO 4

/* What has been done to the pair, which release_pair() must undo. */
static bool r10_changed, r11_changed;
static uint32_t cursor_in_r11; /* its offset, or 0 */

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
			       int cursor, int8_t offset)
{
	put_near_access(builder, OP_STORE, true, RCX, cursor, offset);
	if (!instruction->shape.address32)
		return;
	put_near_access(builder, OP_STORE_CONSTANT, false, 0, cursor, (int8_t)(offset + 4));
	put(builder, 0, 4);
}

/* Return: the place of a record's operand @index, from the cursor. */
static int8_t operand_at(int index)
{
	return (int8_t)((1 + index) * sizeof(union record));
}

static void put_captures(struct builder *builder, enum capture capture, int cursor)
{
	static const uint8_t registers[][5] = { [CAPTURE_REPEATS] = { RSI, RDI, RDI, RCX, RCX },
						[CAPTURE_ARGUMENTS] = { RDI, RSI, RDX, RCX } };

	for (int i = 0; i < (int)capture_operands(capture); i++) {
		if (capture == CAPTURE_REPEATS && registers[capture][i] == RCX)
			put_count_register(builder, builder->block_end - 1, cursor, operand_at(i));
		else
			put_near_access(builder, OP_STORE, true, registers[capture][i], cursor,
					operand_at(i));
	}
}

void put_record(struct builder *builder, int reg)
{
	const struct path *path = block_record(builder->block);

	if (path->transfer || path->captures == CAPTURE_ARGUMENTS)
		put_near_access(builder, OP_STORE, false, RSP, reg, offsetof(union record, sp));
	put_near_access(builder, OP_STORE_CONSTANT, false, 0, reg, offsetof(union record, summary));
	put(builder, summary_of(path, builder->block->path).word, 4);
	if (path->captures == CAPTURE_REPEATS || path->captures == CAPTURE_ARGUMENTS)
		put_captures(builder, path->captures, reg);
}

void take_r11(struct builder *builder)
{
	borrow_pair(builder);
	r11_changed = true;
	cursor_in_r11 = 0;
}

void release_pair(struct builder *builder)
{
	if (r10_changed)
		put_unspill(builder, R10, SPILL_R10);
	if (r11_changed)
		put_unspill(builder, R11, SPILL_R11);
	r10_changed = r11_changed = false;
	cursor_in_r11 = 0;
	builder_set_state(builder, builder->now.state & ~BORROWED_PAIR);
}

void put_address_into(struct builder *builder, int reg, const struct access *access)
{
	bool has_base = access->base != ABSENT_REGISTER,
	     has_index = access->index != ABSENT_REGISTER;
	bool is_short = has_base && access->displacement == (int8_t)access->displacement;
	int base = has_base ? access->base : RBP, index = has_index ? access->index : RSP;

	if (!has_base && !has_index) {
		put_constant(builder, reg, access->displacement);
		return;
	}
	if (access->scaling & SCALING_ADDRESS32)
		PUT(builder, 0x67);
	PUT(builder, rex_wide(reg, base) | (index >> 3) << 1, OP_LEA,
	    modrm(is_short ? 1 : 2 * has_base, reg, RSP), modrm(access->scaling & 3, index, base));
	put(builder, access->displacement, is_short ? 1 : 4);
}

static bool is_of_pair(int reg)
{
	return reg == R10 || reg == R11;
}

/* Return: the register that now holds the address. */
static int put_address(struct builder *builder, const struct access *access)
{
	if (is_of_pair(access->base) || is_of_pair(access->index))
		release_pair(builder);
	if (access->base != ABSENT_REGISTER && access->base != R11 &&
	    access->index == ABSENT_REGISTER && !access->displacement && !access->scaling)
		return access->base;
	borrow_pair(builder);
	put_address_into(builder, R10, access);
	r10_changed = true;
	return R10;
}

/* Return: the register that now holds the cursor at @offset. */
static int put_cursor(struct builder *builder, uint32_t offset)
{
	int reg = cursor_register(builder, offset);

	if (reg != NO_REGISTER)
		return reg;
	if (cursor_in_r11 != offset) {
		take_r11(builder);
		put_thread_access(builder, OP_LOAD, R11, offset);
	}
	cursor_in_r11 = offset;
	return R11;
}

/* vmovdqu to near @cursor, which is one of the upper eight registers */
static void put_vector_store(struct builder *builder, int vector, int cursor, int8_t offset)
{
	PUT(builder, 0xc4, vector >> 3 ? 0x41 : 0xc1, 0x7e, 0x7f, modrm(1, vector, cursor), offset);
}

/* The record itself is written next, with the block's additions. */
static void put_gather_operands(struct builder *builder, const struct instruction *gather)
{
	const uint8_t *operand = gather->bytes + gather->shape.modrm;
	int indices = (operand[1] >> 3 & 7) | (operand[-3] & 0x40 ? 0 : 8);
	int base = put_address(builder, &gather->facts->accesses[0]);
	int cursor = put_cursor(builder, THREAD_LOG_CURSOR);

	put_near_access(builder, OP_STORE, true, base, cursor, operand_at(0));
	put_vector_store(builder, indices, cursor, operand_at(1));
	put_vector_store(builder, ~operand[-2] >> 3 & 15, cursor,
			 (int8_t)(operand_at(1) + GATHER_VECTOR_SIZE));
}

void put_addresses(struct builder *builder, unsigned index)
{
	const struct access_plan *plan = builder->plan;
	const struct path *record = block_record(builder->block);

	for (unsigned i = 0; i < plan->count; i++) {
		if (plan->accesses[i].instruction != index)
			continue;
		int address = put_address(builder, &plan->accesses[i].access);

		put_near_access(builder, OP_STORE, true, address,
				put_cursor(builder, THREAD_ADDRESS_CURSOR),
				(int8_t)builder_address_offset(builder, i));
	}
	if (index + 1 == builder->block->count && record && record->captures == CAPTURE_GATHER)
		put_gather_operands(builder, builder->block_end - 1);
}

void put_repeats_left(struct builder *builder, const struct instruction *instruction)
{
	int cursor = put_cursor(builder, THREAD_LOG_CURSOR);

	put_near_access(builder, OP_STORE, true, RDI, cursor, -3 * (int8_t)sizeof(union record));
	put_count_register(builder, instruction, cursor, -(int8_t)sizeof(union record));
	release_pair(builder);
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
	return flags_die_after(builder->last);
}

/* With live flags, the test is jrcxz. It reaches only a short way, and so the exit is in line. */
static void put_test_keeping_flags(struct builder *builder, uintptr_t pc)
{
	move_aside(builder, RCX);
	put_move(builder, RCX, R9);
	PUT(builder, 0x0f, 0xb6, 0xcd); /* movzx %ch, %ecx */
	PUT(builder, OP_JUMP_IF_RCX_ZERO, 2);
	uint8_t *skipped = put_short_jump(builder, OP_SHORT_JUMP);

	move_back(builder);
	put_exit(builder, ALWAYS, EXIT_LOG_FULL, pc);
	land_here(builder, skipped);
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
	PUT(builder, 0x41, 0xf7, modrm(3, 0, R9), 0, 0xff, 0, 0); /* test $0xff00, %r9d */
	put_exit(builder, IF_ZERO, EXIT_LOG_FULL, first->pc);
}

void isa_emit_call_out(struct builder *builder, uintptr_t pc)
{
	put_exit(builder, ALWAYS, EXIT_CALL_OUT, pc);
}
