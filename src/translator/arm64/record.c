/* The code that writes to a thread's log. None of it goes within an exclusive sequence. */
#include "emit.h"
#include "translator/engine/isa.h"

#define CURSOR offsetof(struct thread, log_cursor)
#define ADDRESS_CURSOR offsetof(struct thread, address_cursor)
#define VALUE FIRST_OF_PAIR
#define OP_ADD_EXTENDED 0x8b200000
#define OP_LOAD_BYTE 0x39400000
#define OP_STORE_NEAR 0xf8000000 /* stur */
#define WIDE (1U << 30)		 /* of a store: 64 bits, not 32 */

static void put_store(struct builder *builder, int reg, bool wide, int cursor, int offset)
{
	put(builder,
	    (OP_STORE_NEAR & ~(wide ? 0 : WIDE)) | field(offset, 0, 9) << 12 | cursor << 5 | reg);
}

void put_record(struct builder *builder, uint32_t path)
{
	uint32_t summary = summary_of(&paths[path], path).word;

	borrow_pair(builder);
	put_wide_move(builder, OP_MOVZ, VALUE, summary, 0);
	put_wide_move(builder, OP_MOVK, VALUE, summary, 1);
	put_store(builder, VALUE, false, SCRATCH, offsetof(union record, summary));
	give_back_pair(builder);
}

void put_captures(struct builder *builder)
{
	const struct path *path = block_record(builder->block);

	if (!path || (!path->transfer && !path->captures))
		return;
	int record = -(int)record_size(path);

	hide_registers(builder);
	put_thread_access(builder, OP_LOAD, SCRATCH, CURSOR);
	borrow_pair(builder);
	put(builder, OP_ADD | ISA_STACK_POINTER << 5 | VALUE);
	put_store(builder, VALUE, false, SCRATCH, record + (int)offsetof(union record, sp));
	give_back_pair(builder);
	for (int i = 0; i < (int)capture_operands(path->captures); i++)
		put_store(builder, i, true, SCRATCH, record + (1 + i) * (int)sizeof(union record));
}

/* Return: the register that holds the program's @reg, which is @spare if it had to be loaded. */
static int program_register(struct builder *builder, int reg, int spare)
{
	if (!(STOLEN >> reg & 1))
		return reg;
	put_thread_access(builder, OP_LOAD, spare, SAVED(reg));
	return spare;
}

/* x17 = the address. The pair is borrowed, and still holds the program's values. */
static void put_address(struct builder *builder, const struct access *access)
{
	uint32_t opcode = access->displacement < 0 ? OP_SUB : OP_ADD;
	uint32_t distance = access->displacement < 0 ? -access->displacement : access->displacement;

	if (access->base == ABSENT_REGISTER) {
		put_constant(builder, SCRATCH, access->displacement);
		return;
	}
	int base = program_register(builder, access->base, SCRATCH);

	put(builder, opcode | field(distance, 0, 12) << 10 | base << 5 | SCRATCH);
	if (distance >> 12)
		put_arithmetic(builder, opcode | SHIFTED_BY_12, SCRATCH, distance >> 12);
	if (access->index == ABSENT_REGISTER)
		return;
	int index = program_register(builder, access->index, VALUE);

	/* The scaling is the extension and the shift, as this instruction has them. */
	put(builder,
	    OP_ADD_EXTENDED | index << 16 | access->scaling << 10 | SCRATCH << 5 | SCRATCH);
}

void put_addresses(struct builder *builder, unsigned index)
{
	/* The additions come first, and may have moved the cursor past the path's addresses. */
	const struct path *record = builder->now.added ? block_record(builder->block) : NULL;
	int moved = record ? record->addresses * (int)sizeof(uint64_t) : 0;

	for (unsigned i = 0; i < builder->plan->count; i++) {
		if (builder->plan->accesses[i].instruction != index)
			continue;
		hide_registers(builder);
		borrow_pair(builder);
		put_address(builder, &builder->plan->accesses[i].access);
		put_thread_access(builder, OP_LOAD, VALUE, ADDRESS_CURSOR);
		put_store(builder, SCRATCH, true, VALUE,
			  builder_address_offset(builder, i) - moved);
		give_back_pair(builder);
	}
}

_Static_assert(CURSOR + 1 < 4096, "a load of a byte must reach the cursor");

void isa_emit_log_test(struct builder *builder, const struct instruction *first)
{
	if (emitter.store)
		return;
	put(builder, OP_LOAD_BYTE | (CURSOR + 1) << 10 | THREAD << 5 | SCRATCH);
	put_relative(builder, OP_CBNZ, SCRATCH, builder_address(builder) + 2 * sizeof(uint32_t));
	put_exit(builder, EXIT_LOG_FULL, first->pc);
}

void isa_emit_call_out(struct builder *builder, uintptr_t pc)
{
	put_exit(builder, EXIT_CALL_OUT, pc);
	/* The engine enters one instruction early, where a block would reload its total. */
	put(builder, NOP);
}
