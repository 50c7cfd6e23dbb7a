/* The additions that count a block. In an exclusive sequence they are put off until its end. */
#include "emit.h"

#define MOST_OFFSET 32760 /* that a load reaches */

static bool keeps_total(void)
{
	return engine.events == ISA_FREE_EVENTS && !engine.log;
}

bool total_is_ready(void)
{
	return emitter.holds_total || !keeps_total();
}

void put_total(struct builder *builder)
{
	if (!total_is_ready())
		put_total_reload(builder);
}

/* Find the addition that lies @distance before those of @next. Return: its block. */
static const struct block *owed_addition(const struct block *next, size_t distance,
					 struct addition *addition)
{
	struct addition additions[MOST_ADDITIONS];

	for (size_t count;; distance -= count) {
		count = block_additions(--next, additions);
		if (distance <= count) {
			*addition = additions[count - distance];
			return next;
		}
	}
}

void make_owed_additions(struct thread *thread, const struct block *next, unsigned state)
{
	struct addition addition;

	for (size_t owed = state / OWED; owed; owed--) {
		owed_addition(next, owed, &addition);
		if (addition.path)
			thread->log_cursor->summary =
				summary_of(&paths[addition.path], addition.path);
		*(uint64_t *)((char *)thread + addition.offset) += addition.amount;
	}
}

/* Return: how many pages x18 has been moved on by, which the caller undoes. */
static uint32_t put_addition(struct builder *builder, const struct block *block,
			     struct addition addition)
{
	uint32_t pages = addition.offset > MOST_OFFSET ? smaller(addition.offset >> 12, 4095) : 0;

	if (pages)
		put_arithmetic(builder, OP_ADD | SHIFTED_BY_12, THREAD, pages);
	addition.offset -= pages << 12;
	if (keeps_total()) {
		put_total(builder);
		addition = (struct addition){ .offset = TOTAL,
					      .amount = block->debt.instructions + block->count };
	} else {
		put_thread_access(builder, OP_LOAD, SCRATCH, addition.offset);
	}
	if (addition.path)
		put_record(builder, addition.path);
	put_arithmetic(builder, OP_ADD, SCRATCH, addition.amount);
	put_thread_access(builder, OP_STORE, SCRATCH, addition.offset);
	return pages;
}

static void put_move_back(struct builder *builder, uint32_t pages)
{
	if (pages)
		put_arithmetic(builder, OP_SUB | SHIFTED_BY_12, THREAD, pages);
}

void put_counting(struct builder *builder)
{
	const struct block *block = builder->block;
	const struct block *next = block + (builder->now.done == block->count);
	struct addition additions[MOST_ADDITIONS];

	hide_registers(builder);
	while (emitter.state >= OWED) {
		const struct block *debtor = owed_addition(next, emitter.state / OWED, additions);
		uint32_t pages = put_addition(builder, debtor, additions[0]);

		set_state(builder, emitter.state - OWED);
		put_move_back(builder, pages);
	}
	size_t count = emitter.block_counted ? 0 : block_additions(builder->block, additions);

	for (const struct addition *addition = additions; count--; addition++) {
		uint32_t pages = put_addition(builder, block, *addition);

		builder_added(builder);
		put_move_back(builder, pages);
	}
	emitter.block_counted = true;
}

void retire(struct builder *builder)
{
	struct addition additions[MOST_ADDITIONS];

	builder_retire(builder);
	if (emitter.block_counted || builder->now.done < builder->block->count)
		return;
	set_state(builder, emitter.state + block_additions(builder->block, additions) * OWED);
	emitter.block_counted = true;
}
