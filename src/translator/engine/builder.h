/* What an architecture's decoder yields, and what its emitter writes with. */
#ifndef TRANSLATOR_ENGINE_BUILDER_H
#define TRANSLATOR_ENGINE_BUILDER_H

#include "translator/engine/chunks.h"
#include "translator/engine/engine.h"
#include "translator/engine/log.h"

/* Code that can change is compared with its translation at each entry, so its traces are short. */
#define VOLATILE_LIMIT 240 /* bytes; with its last instruction, a trace fits in a mark */

enum flow {
	FLOW_NEXT,
	/* Those below end a block. */
	FLOW_CONDITIONAL,
	FLOW_CALL,
	FLOW_JUMP,
	/* Those below end a trace. */
	FLOW_INDIRECT_CALL,
	FLOW_INDIRECT_JUMP,
	FLOW_RETURN,
	FLOW_TRAP, /* it raises a signal, and what follows may not be code */
	/* Those below are blocks of their own, which the dispatcher completes. */
	FLOW_SYSCALL,
	FLOW_EMULATED,
	FLOW_MARKER,
};

struct instruction {
	uint8_t bytes[ISA_INSTRUCTION_SIZE];
	uintptr_t pc;
	uintptr_t target; /* of a direct branch or a pc-relative operand; a marker; or 0 */
	uint8_t length, flow;
	bool loads, stores;
	bool repeats; /* as many times as a register says */
	/* It pushes or pops through the register that the engine takes for the thread. */
	bool uses_shadow_stack;
	bool starts_block;
	bool tests_address; /* see own_stores.h */
	struct isa_shape shape;
	const struct facts *facts; /* only with LOG_ADDRESSES */
};

struct builder {
	struct chunk *chunk;
	uint8_t *cursor;
	uint8_t *marked; /* the end of the code that marks describe */
	struct mark *next_mark;
	struct mark now;	/* holds before each instruction emitted since the last mark */
	unsigned lasting_state; /* a part of that, which builder_set_state() leaves alone */
	struct block *block;
	const struct access_plan *plan;	     /* of the block */
	const struct instruction *block_end; /* just after its last instruction */
	const struct instruction *last;	     /* of the trace */
	struct debt debt;		     /* of the exits being emitted */
};

/*
 * One addition that a block makes to its thread's state: to a counter, or to the log's cursor. A
 * signal in the middle of the block takes each of them back in the same way (recover.c).
 */
struct addition {
	uint32_t offset; /* in struct thread */
	uint8_t amount;
	uint32_t path; /* if not 0, a record of this path is first written at the cursor */
};

/* Where the next instruction will run. */
static inline uintptr_t builder_address(const struct builder *builder)
{
	return (uintptr_t)builder->cursor + builder->chunk->shift;
}

/* Close the code emitted since the last mark. Call this before changing @builder->now. */
static inline void builder_mark(struct builder *builder)
{
	struct mark mark = builder->now;

	mark.state |= builder->lasting_state;
	mark.size = builder->cursor - builder->marked;
	*builder->next_mark = mark;
	builder->next_mark += mark.size != 0;
	builder->marked = builder->cursor;
}

static inline void builder_set_state(struct builder *builder, unsigned state)
{
	builder_mark(builder);
	builder->now.state = state;
}

static inline void builder_set_lasting_state(struct builder *builder, unsigned state)
{
	builder_mark(builder);
	builder->lasting_state = state;
}

/* The code so far has carried out one more of the program's instructions. */
static inline void builder_retire(struct builder *builder)
{
	builder_mark(builder);
	builder->now.done++;
}

/* The code so far has made one more of the block's additions. */
static inline void builder_added(struct builder *builder)
{
	builder_mark(builder);
	builder->now.added++;
}

/* Indirect branches to the block land at the cursor. */
static inline void builder_pad_here(struct builder *builder)
{
	builder->block->padded = true;
	builder->block->pad = builder->cursor - (builder->chunk->code + builder->block->code);
}

/* Direct branches to the block land at the cursor. */
static inline void builder_entry_here(struct builder *builder)
{
	builder->block->entry = builder->cursor - (builder->chunk->code + builder->block->code);
}

/* Record the branch at the cursor, which isa_link() will complete. */
static inline void builder_exit(struct builder *builder, enum exit_kind kind, uintptr_t target)
{
	struct chunk *chunk = builder->chunk;

	chunk->exits[chunk->exit_count++] = (struct exit){ .target = target,
							   .branch = builder->cursor - chunk->code,
							   .debt = builder->debt,
							   .kind = kind };
}

/* Return: an address from which translated code can load @value. */
static inline uintptr_t builder_constant(struct builder *builder, uint64_t value)
{
	uint64_t *constant = &builder->chunk->constants[builder->chunk->constant_count++];

	*constant = value;
	return chunk_address(constant);
}

/* Decode an instruction outside the trace. Return: false unless it lasts as long as the trace. */
bool builder_peek(struct instruction *instruction, uintptr_t pc);

/* Whether the trace goes on at the target of a direct jump or call, which then needs no exit. */
static inline bool builder_follows(const struct builder *builder, const struct instruction *branch)
{
	return branch != builder->last;
}

/*
 * Every loop has such a branch. They are chosen by the program's code alone, so a turn ends at the
 * same instruction however that has been translated.
 */
static inline bool branch_counts_down(const struct instruction *branch)
{
	return engine.counts_down && branch->flow != FLOW_RETURN &&
	       (branch->flow > FLOW_JUMP || branch->target <= branch->pc);
}

/* The kind of exit that ends a block of its own. */
static inline enum exit_kind builder_exit_kind(const struct instruction *instruction)
{
	if (instruction->flow == FLOW_MARKER)
		return EXIT_MARKER + instruction->target;
	return instruction->flow == FLOW_SYSCALL ? EXIT_SYSCALL : EXIT_EMULATED;
}

#define MOST_ADDITIONS 5

static inline bool block_has_additions(const struct block *block)
{
	return !block->defers || block->loads || block->stores;
}

/* Return: the path that a block records in the log, or NULL. */
static inline const struct path *block_record(const struct block *block)
{
	return block->path && !block->defers && !paths[block->path].in_place ? &paths[block->path]
									     : NULL;
}

static inline size_t record_size(const struct path *path)
{
	return sizeof(union record) * (1 + capture_operands(path->captures));
}

/* Return: where the block's access @index is to be recorded, from the start of its path's. */
static inline int builder_address_offset(const struct builder *builder, unsigned index)
{
	int later = (int)(builder->plan->count - index);

	return (paths[builder->block->path].addresses - later) * (int)sizeof(uint64_t);
}

/* Return: how many additions a block must make, in this order, before its last instruction. */
static inline size_t block_additions(const struct block *block,
				     struct addition additions[MOST_ADDITIONS])
{
	size_t index = block - chunk_of(block)->blocks, count = 0;
	struct debt streak = block_streak(block);

#define ADD(field, ...) \
	(additions[count++] = (struct addition){ offsetof(struct thread, field), __VA_ARGS__ })
	if (!block->defers)
		ADD(counters.streaks[streak.instructions - 1][streak_kind(streak)], 1, 0);
	if (block->loads)
		ADD(counters.loads[index % ACCESS_STRIPES], bits_set(block->loads), 0);
	if (block->stores)
		ADD(counters.stores[index % ACCESS_STRIPES], bits_set(block->stores), 0);
	if (block->path && !block->defers && !block_record(block))
		ADD(site_counts[paths[block->path].site], 1, 0);
	if (block_record(block) && block_record(block)->addresses)
		ADD(address_cursor, block_record(block)->addresses * sizeof(uint64_t), 0);
	if (block_record(block))
		ADD(log_cursor, record_size(block_record(block)), block->path);
#undef ADD
	return count;
}

#endif
