/* The code that writes to a thread's log. None of it goes within an exclusive sequence. */
#include "emit.h"
#include "translator/engine/isa.h"

#define CURSOR offsetof(struct thread, log_cursor)
#define VALUE FIRST_OF_PAIR
#define STACK_POINTER 31
#define OP_LOAD_BYTE 0x39400000
#define OP_STORE_NEAR 0xf8000000 /* stur */
#define WIDE (1U << 30)		 /* of a store: 64 bits, not 32 */

/* Store a register near the cursor, which is in x17. */
static void put_store(struct builder *builder, int reg, bool wide, int offset)
{
	put(builder,
	    (OP_STORE_NEAR & ~(wide ? 0 : WIDE)) | field(offset, 0, 9) << 12 | SCRATCH << 5 | reg);
}

void put_record(struct builder *builder, uint32_t path)
{
	borrow_pair(builder);
	put_wide_move(builder, OP_MOVZ, VALUE, path, 0);
	if (path >> 16)
		put_wide_move(builder, OP_MOVK, VALUE, path, 1);
	put_store(builder, VALUE, false, offsetof(union record, path));
	give_back_pair(builder);
}

void put_captures(struct builder *builder)
{
	const struct path *path = block_record(builder->block);

	if (!path || !path->transfer)
		return;
	int record = -(int)record_size(path);

	hide_registers(builder);
	put_thread_access(builder, OP_LOAD, SCRATCH, CURSOR);
	borrow_pair(builder);
	put(builder, OP_ADD | STACK_POINTER << 5 | VALUE);
	put_store(builder, VALUE, false, record + (int)offsetof(union record, sp));
	give_back_pair(builder);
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
