/* What an architecture's decoder yields, and what its emitter writes with. */
#ifndef TRANSLATOR_ENGINE_BUILDER_H
#define TRANSLATOR_ENGINE_BUILDER_H

#include "translator/engine/chunks.h"
#include "translator/engine/engine.h"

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
	bool starts_block;
	struct isa_shape shape;
};

struct builder {
	struct chunk *chunk;
	uint8_t *cursor;
	uint8_t *marked; /* the end of the code that marks describe */
	struct mark *next_mark;
	struct mark now; /* holds before each instruction emitted since the last mark */
	struct block *block;
	const struct instruction *last; /* of the trace */
	struct debt debt;		/* of the exits being emitted */
};

/* One addition that a block makes to its thread's state. */
struct addition {
	uint32_t offset; /* in struct thread */
	uint8_t amount;
	uint8_t counted; /* an enum counted */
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

/* The code so far has carried out one more of the program's instructions. */
static inline void builder_retire(struct builder *builder)
{
	builder_mark(builder);
	builder->now.done++;
}

static inline void builder_counted(struct builder *builder, const struct addition *addition)
{
	builder_mark(builder);
	builder->now.counted |= addition->counted;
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

/* The kind of exit that ends a block of its own. */
static inline enum exit_kind builder_exit_kind(const struct instruction *instruction)
{
	if (instruction->flow == FLOW_MARKER)
		return EXIT_MARKER + instruction->target;
	return instruction->flow == FLOW_SYSCALL ? EXIT_SYSCALL : EXIT_EMULATED;
}

#define MOST_ADDITIONS 4

static inline bool builder_has_additions(const struct builder *builder)
{
	const struct block *block = builder->block;

	return !block->defers || block->loads || block->stores || block->site;
}

/* Return: how many additions the current block must make, before its last instruction. */
static inline size_t builder_additions(const struct builder *builder,
				       struct addition additions[MOST_ADDITIONS])
{
	const struct block *block = builder->block;
	size_t index = block - builder->chunk->blocks, count = 0;
	struct debt chain = block_chain(block);

#define ADD(field, n, bit) \
	(additions[count++] = (struct addition){ offsetof(struct thread, field), n, bit })
	if (!block->defers && !engine.sites_only)
		ADD(counters.chains[chain.instructions - 1][chain_kind(chain)], 1, COUNTED_BLOCK);
	if (block->loads)
		ADD(counters.loads[index % ACCESS_STRIPES], bits_set(block->loads), COUNTED_LOADS);
	if (block->stores)
		ADD(counters.stores[index % ACCESS_STRIPES], bits_set(block->stores),
		    COUNTED_STORES);
	if (block->site)
		ADD(site_counts[block->site], 1, COUNTED_SITE);
#undef ADD
	return count;
}

#endif
