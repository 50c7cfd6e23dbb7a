/*
 * A path that loaded the log's cursors from memory would wait for the store of the one before. So
 * between blocks, code that keeps a log has them in r9 and r8, and the program's values of those
 * registers are hidden in the thread's state. They change places for an instruction that uses the
 * register, and for a lookup, which may lead to any kind of code.
 */
#include "encode.h"
#include "translator/engine/isa.h"

static const struct cursor {
	int reg;
	enum spill spill;
	unsigned state;
	uint32_t offset;
} cursors[] = {
	{ R8, SPILL_R8, HIDDEN_R8, THREAD_ADDRESS_CURSOR },
	{ R9, SPILL_R9, HIDDEN_R9, THREAD_LOG_CURSOR },
};

#define CURSORS_END (cursors + ARRAY_SIZE(cursors))

extern HIDDEN const char isa_load_both_cursors[], isa_load_log_cursor[];

unsigned cursors_wanted(void)
{
	if (!(engine.log & LOG_KEPT))
		return 0;
	return HIDDEN_R9 | (engine.log & LOG_ADDRESSES ? HIDDEN_R8 : 0);
}

int cursor_register(const struct builder *builder, uint32_t offset)
{
	for (const struct cursor *cursor = cursors; cursor < CURSORS_END; cursor++)
		if (cursor->offset == offset && builder->lasting_state & cursor->state)
			return cursor->reg;
	return NO_REGISTER;
}

void show_registers(struct builder *builder, unsigned registers)
{
	for (const struct cursor *cursor = cursors; cursor < CURSORS_END; cursor++) {
		if (!(registers >> cursor->reg & 1 && builder->lasting_state & cursor->state))
			continue;
		put_thread_access(builder, OP_STORE, cursor->reg, cursor->offset);
		put_unspill(builder, cursor->reg, cursor->spill);
		builder_set_lasting_state(builder, builder->lasting_state & ~cursor->state);
	}
}

void hide_registers(struct builder *builder, unsigned changed)
{
	for (const struct cursor *cursor = cursors; cursor < CURSORS_END; cursor++) {
		if (!(builder->chunk->block_state & ~builder->lasting_state & cursor->state))
			continue;
		if (changed >> cursor->reg & 1)
			put_spill(builder, cursor->reg, cursor->spill);
		put_thread_access(builder, OP_LOAD, cursor->reg, cursor->offset);
		builder_set_lasting_state(builder, builder->lasting_state | cursor->state);
	}
}

void recover_hidden_registers(struct thread *thread, struct context *context, unsigned state)
{
	for (const struct cursor *cursor = cursors; cursor < CURSORS_END; cursor++) {
		if (!(state & cursor->state))
			continue;
		*(uint64_t *)((char *)thread + cursor->offset) = context->registers[cursor->reg];
		context->registers[cursor->reg] = thread->spill[cursor->spill];
	}
}

void isa_aim_at(struct thread *thread, const struct chunk *chunk, uintptr_t code)
{
	thread->spill[SPILL_R8] = thread->context.registers[R8];
	thread->spill[SPILL_R9] = thread->context.registers[R9];
	thread->spill[SPILL_BLOCK] = code;
	if (chunk->block_state & HIDDEN_R8)
		thread->destination = (uintptr_t)isa_load_both_cursors;
	else
		thread->destination = chunk->block_state ? (uintptr_t)isa_load_log_cursor : code;
}
