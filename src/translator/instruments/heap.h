/*
 * Counts the calls of allocators, which the engine knows by their symbols (roles.h). A call that is
 * made while another is under way is that allocator's own business, and is not counted.
 */
#ifndef TRANSLATOR_INSTRUMENTS_HEAP_H
#define TRANSLATOR_INSTRUMENTS_HEAP_H

#include "translator/engine/allocators.h"
#include "translator/engine/log.h"
#include "translator/instruments/tree.h"

/* The blocks that a process holds, for its peak. Starts zeroed. */
struct live_blocks {
	int lock;
	uint64_t bytes;
	size_t count, capacity;
	struct live_block {
		uintptr_t address; /* 0 if the entry is free */
		uint64_t size;
	} * table;
};

/* Whether a process's allocators can be seen. If not, it counts in its tree's @unseen_allocators.
 */
struct heap_visibility {
	int lock;
	unsigned findings; /* as last seen */
	bool is_unseen;
};

/* The allocator call that a thread is in. Starts zeroed. */
struct heap_call {
	bool under_way, has_returned;
	uint32_t sp; /* at its entry */
	struct node *node;
	uint64_t size;
	bool allocates;
	bool is_rust, passed_on;    /* to another allocator */
	const uintptr_t *result_at; /* if it returns the block through a pointer */
	struct live_block resized;
};

struct heap {
	struct tree *tree;
	struct heap_visibility *visibility;
	struct live_blocks *blocks; /* NULL unless the peak is wanted */
	struct heap_call call;
};

void heap_visibility_init(struct heap_visibility *visibility, struct tree *tree);
/* Tell the tree of any new findings. */
void heap_review(struct heap *heap);
/* The thread has found out more, as in allocators_note(). */
void heap_note(struct heap *heap, unsigned findings);

/* @path starts an allocator, and @record is followed by its arguments. */
void heap_enter(struct heap *heap, struct node *node, const struct path *path,
		const union record *record);
/* The thread has stopped between two paths, with its registers in @context. */
void heap_pause(struct heap *heap, const struct context *context);
void live_blocks_free(struct live_blocks *blocks);

/* A function has returned with @sp. Its result is at hand only if no path has run since. */
static inline void heap_return(struct heap *heap, uint32_t sp, bool is_latest)
{
	struct heap_call *call = &heap->call;

	if (!call->under_way || (int32_t)(sp - call->sp) < 0)
		return;
	call->under_way = false;
	/* Rust inlines its global allocator at will. Only the calls that it makes are sure to show.
	 */
	if (call->is_rust)
		heap_note(heap, call->passed_on ? FOUND_RUST_ON_MALLOC : FOUND_HIDDEN);
	call->has_returned = sp == call->sp && is_latest;
	if (heap->blocks && call->allocates && sp == call->sp && !is_latest)
		STORE(heap->tree->lost_blocks, true);
}

/* The peak needs the result of a call, so the engine must then stop after every path. */
static inline bool heap_awaits_result(const struct heap *heap)
{
	return heap->blocks && heap->call.under_way && heap->call.allocates;
}

#endif
