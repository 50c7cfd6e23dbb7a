/* The memory of the code cache. A chunk holds code, and the records that describe it. */
#ifndef TRANSLATOR_ENGINE_CHUNKS_H
#define TRANSLATOR_ENGINE_CHUNKS_H

#include "translator/engine/thread.h"

struct snapshot;

#define TRACE_LIMIT 128 /* instructions */

/* Instructions that run one after another, and are counted together. */
struct block {
	uintptr_t pc;
	struct block *next;    /* in its bucket */
	struct exit *incoming; /* the exits that are linked to it */
	uintptr_t next_pad;    /* where its pad jumps if the target is another block's */
	uint64_t lengths;      /* of its instructions, four bits each */
	uint32_t code;	       /* where its marks start, in the chunk's code */
	uint32_t first_mark;
	struct debt debt;	   /* that it is entered with */
	uint16_t loads, stores;	   /* a bit for each instruction */
	uint16_t pad, entry;	   /* from @code */
	uint32_t path : PATH_BITS; /* that ends with it, or 0 if no log is kept */
	uint32_t count : 5;
	uint32_t ending : 2;
	bool defers : 1; /* it leaves its count, and that debt, to the next block */
	bool padded : 1, listed : 1, findable : 1;
};

/*
 * Blocks that follow each other in the cache, and are removed together. @size stops at the first
 * jump: a trace goes on only within a module, and a module's code is removed all at once.
 */
struct trace {
	struct trace *next; /* in its bucket */
	struct block *blocks;
	uint32_t block_count, size;
};

enum exit_kind {
	EXIT_BRANCH,
	EXIT_SYSCALL,
	EXIT_EMULATED,
	EXIT_ABORTED,	 /* a restartable sequence did not run the block, which has been counted */
	EXIT_STALE,	 /* the program has changed the code */
	EXIT_NEAR_STORE, /* it may be about to */
	EXIT_LOG_FULL,
	EXIT_CALL_OUT,	  /* at the start of a function with a role; the block then goes on */
	EXIT_COUNTED_OUT, /* the thread's countdown has reached zero */
	EXIT_MARKER,	  /* plus the marker's number */
};

/* A direct jump out of a block. Until it is linked, it leads through a stub to the dispatcher. */
struct exit {
	uintptr_t target;
	uintptr_t destination; /* for a stub that must jump further than a branch reaches */
	struct exit *next;     /* linked to the same block */
	uint32_t branch : 24;  /* in the chunk's code */
	uint32_t kind : 7;
	bool linked : 1;
	struct debt debt;
};

/* How far the program has got, if a signal comes within the next @size bytes of a block's code. */
struct mark {
	uint32_t size : 8;
	uint32_t done : 5;   /* instructions of the block */
	uint32_t added : 3;  /* how many of the block's additions have been made */
	uint32_t state : 16; /* for isa_recover() */
};

#define CHUNK_SIZE (8 * MiB)
#define CHUNK_BLOCKS 28672
#define CHUNK_EXITS 36864

struct chunk {
	uint8_t code[ISA_CHUNK_CODE];
	uint8_t stubs[CHUNK_EXITS][ISA_STUB_SIZE];
	/* Records have pages of their own, since a write near running code stalls the core. */
	uintptr_t shift
		__attribute__((aligned(4096))); /* from where it is written to where it runs */
	uint64_t retired_at;			/* an epoch; 0 while in use */
	uint32_t block_state; /* that marks have between its blocks, and so in its stubs */
	uint32_t code_size, block_count, exit_count, mark_count, trace_count, constant_count;
	uint64_t constants[CHUNK_BLOCKS]; /* at most one for each block */
	struct trace traces[CHUNK_BLOCKS / 2];
	struct block blocks[CHUNK_BLOCKS];
	struct exit exits[CHUNK_EXITS];
	struct mark marks[CHUNK_BLOCKS * 12];
};

_Static_assert(sizeof(struct chunk) <= CHUNK_SIZE, "a chunk's parts must fit in it");

static inline struct chunk *chunk_of(const void *record)
{
	return (struct chunk *)align_down((uintptr_t)record, CHUNK_SIZE);
}

/* Where translated code sees a part of a chunk. */
static inline uintptr_t chunk_address(const void *part)
{
	return (uintptr_t)part + chunk_of(part)->shift;
}

static inline uintptr_t block_code(const struct block *block)
{
	return chunk_address(chunk_of(block)->code + block->code);
}

static inline uintptr_t block_entry(const struct block *block)
{
	return block_code(block) + block->entry;
}

/* What a block counts, with its debt. */
static inline struct debt block_streak(const struct block *block)
{
	return (struct debt){ block->debt.instructions + block->count,
			      block->debt.branches + ONE_BRANCH(block->ending), block->path };
}

static inline struct debt block_debt_after(const struct block *block)
{
	return block->defers ? block_streak(block) : (struct debt){ 0 };
}

/* The address of a block's instruction @index, which may be the one after its last. */
static inline uintptr_t block_pc(const struct block *block, unsigned index)
{
	uintptr_t pc = block->pc;

	for (unsigned i = 0; i < index; i++)
		pc += block->lengths >> 4 * i & 15;
	return pc;
}

/* Add to @counts the first @count instructions of a block. */
static inline void block_count_start(const struct block *block, unsigned count, uint64_t *counts)
{
	unsigned ran = (1U << count) - 1;

	counts[TRANSLATOR_INSTRUCTIONS] += count;
	counts[TRANSLATOR_LOADS] += bits_set(block->loads & ran);
	counts[TRANSLATOR_STORES] += bits_set(block->stores & ran);
	if (count == block->count)
		counts_add_branches(counts, ONE_BRANCH(block->ending), 1);
}

/* Return: whether this process may make memory executable. */
bool chunks_possible(void);
/* Whether a forked child would share the chunks with its parent. */
bool chunks_shared(void);
/* Return: a chunk in use that is near @pc and has room for any trace, or NULL. */
struct chunk *chunk_with_room(uintptr_t pc);
struct chunk *chunk_create(uintptr_t pc);
void chunks_snapshot(struct snapshot *snapshot);
size_t chunks_in_use(void);
void chunks_retire(uint64_t epoch);
/* Unmap those that were retired at or before @epoch. */
void chunks_free(uint64_t epoch);

/* These need no lock, and are for code that the calling thread is running or holds the lock for. */
struct chunk *chunk_running(uintptr_t code);
struct block *chunk_block_at(struct chunk *chunk, uintptr_t code);

static inline struct block *exit_block(const struct exit *exit)
{
	return chunk_block_at(chunk_of(exit), chunk_address(chunk_of(exit)->code + exit->branch));
}

#endif
