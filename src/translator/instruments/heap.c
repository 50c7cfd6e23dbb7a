#include "translator/instruments/heap.h"

#define FIRST_CAPACITY 1024
#define DEEPEST_ALLOCATOR 65536 /* bytes of stack; anything further away is another stack */

static size_t home_of(const struct live_blocks *blocks, uintptr_t address)
{
	return (address * 0x9e3779b97f4a7c15 >> 32) & (blocks->capacity - 1);
}

/* Return: the entry for @address, or else the free one in which it belongs. */
static struct live_block *find(const struct live_blocks *blocks, uintptr_t address)
{
	size_t index = home_of(blocks, address);

	while (blocks->table[index].address && blocks->table[index].address != address)
		index = (index + 1) & (blocks->capacity - 1);
	return &blocks->table[index];
}

void live_blocks_free(struct live_blocks *blocks)
{
	memory_free(blocks->table, blocks->capacity * sizeof(*blocks->table));
}

/* The new table is filled first, since another thread may fork meanwhile. */
static bool grow(struct live_blocks *blocks)
{
	struct live_blocks old = *blocks;
	struct live_blocks grown = { .capacity = larger(FIRST_CAPACITY, 2 * old.capacity) };

	grown.table = memory_allocate(grown.capacity * sizeof(*grown.table));
	if (!grown.table)
		return false;
	for (size_t i = 0; i < old.capacity; i++)
		if (old.table[i].address)
			*find(&grown, old.table[i].address) = old.table[i];
	blocks->table = grown.table;
	blocks->capacity = grown.capacity;
	live_blocks_free(&old);
	return true;
}

/* Return: the block, which is empty if it is not known. Later entries move up to fill its place. */
static struct live_block take_out(struct live_blocks *blocks, uintptr_t address)
{
	struct live_block *hole = blocks->table ? find(blocks, address) : NULL;
	size_t mask = blocks->capacity - 1;

	if (!hole || !hole->address)
		return (struct live_block){ 0 };
	struct live_block block = *hole;

	for (size_t i = (hole - blocks->table + 1) & mask; blocks->table[i].address;
	     i = (i + 1) & mask) {
		if (((i - home_of(blocks, blocks->table[i].address)) & mask) >=
		    ((i - (hole - blocks->table)) & mask)) {
			*hole = blocks->table[i];
			hole = &blocks->table[i];
		}
	}
	hole->address = 0;
	blocks->count--;
	blocks->bytes -= block.size;
	return block;
}

/* The peak is that of the largest process. Each rise goes to the stack that made it. */
static void put_in(struct heap *heap, struct live_block block)
{
	struct live_blocks *blocks = heap->blocks;
	struct tree *tree = heap->tree;

	if (!block.address)
		return;
	take_out(blocks, block.address);
	if (2 * blocks->count >= blocks->capacity && !grow(blocks)) {
		STORE(tree->lost_blocks, true);
		return;
	}
	*find(blocks, block.address) = block;
	blocks->count++;
	blocks->bytes += block.size;
	for (uint64_t peak; blocks->bytes > (peak = LOAD(tree->peak_heap));)
		if (SWAP_IF(tree->peak_heap, peak, blocks->bytes))
			tree_count(tree, heap->call.node, TRANSLATOR_PEAK_HEAP_BYTES,
				   blocks->bytes - peak);
}

void heap_visibility_init(struct heap_visibility *visibility, struct tree *tree)
{
	*visibility = (struct heap_visibility){ .is_unseen = true };
	FETCH_ADD(tree->unseen_allocators, 1);
}

void heap_review(struct heap *heap)
{
	struct heap_visibility *visibility = heap->visibility;

	if (LOAD(visibility->findings) == LOAD(allocator_findings))
		return;
	lock_take(&visibility->lock);
	unsigned findings = LOAD(allocator_findings);
	bool is_unseen = !allocators_are_seen(findings);

	FETCH_ADD(heap->tree->unseen_allocators, is_unseen - visibility->is_unseen);
	visibility->is_unseen = is_unseen;
	STORE(visibility->findings, findings);
	lock_release(&visibility->lock);
}

void heap_note(struct heap *heap, unsigned findings)
{
	allocators_note(findings);
	heap_review(heap);
}

static uint64_t argument(const union record *record, unsigned number, uint64_t otherwise)
{
	return number ? record[number].operand : otherwise;
}

/* The program may be about to crash on @text, which the engine must leave to it. */
static uint64_t size_of_copy(const char *text, uint64_t limit)
{
	uint64_t length = 0;

	for (; length < limit; length++) {
		bool is_new_page = !length || (uintptr_t)&text[length] % SMALLEST_PAGE == 0;

		if ((is_new_page && !user_readable(&text[length], 1)) || !text[length])
			break;
	}
	return length + 1;
}

/* A product that overflows is refused, and asks for nothing. */
static uint64_t size_asked(const struct allocator *allocator, const union record *record)
{
	const char *text = (const char *)argument(record, allocator->text, 0);
	uint64_t size;

	if (allocator->text)
		return text ? size_of_copy(text, argument(record, allocator->size, UINT64_MAX)) : 0;
	return __builtin_mul_overflow(argument(record, allocator->size, 0),
				      argument(record, allocator->count, 1), &size)
		       ? 0
		       : size;
}

void heap_enter(struct heap *heap, struct node *node, const struct path *path,
		const union record *record)
{
	enum role role = path->role & ~ROLE_WITH_HEAP;
	const struct allocator *allocator = &allocators[role];
	struct heap_call *call = &heap->call;
	uint32_t sp = record->sp;

	if (role == ROLE_THROW) {
		call->under_way = false;
		return;
	}
	if (call->under_way && call->sp - sp < DEEPEST_ALLOCATOR) {
		call->passed_on = true;
		return;
	}
	if (role == ROLE_INNER)
		heap_note(heap, FOUND_HIDDEN);
	if (role == ROLE_FREE_HEAP)
		STORE(heap->tree->lost_blocks, true);
	record += !!(path->role & ROLE_WITH_HEAP);
	*call = (struct heap_call){
		.under_way = true,
		.sp = sp,
		.node = node,
		.size = size_asked(allocator, record),
		.allocates = role_allocates(role),
		.is_rust = role == ROLE_RUST_ALLOC,
		.result_at = (const uintptr_t *)argument(record, allocator->result, 0),
	};
	tree_count(heap->tree, node, TRANSLATOR_ALLOCATIONS, call->allocates);
	tree_count(heap->tree, node, TRANSLATOR_ALLOCATED_BYTES, call->size);
	if (!heap->blocks || !allocator->old)
		return;
	/* At once, since another thread may be given the same address before this call returns. */
	lock_take(&heap->blocks->lock);
	call->resized = take_out(heap->blocks, argument(record, allocator->old, 0));
	lock_release(&heap->blocks->lock);
}

void heap_pause(struct heap *heap, const struct context *context)
{
	struct heap_call *call = &heap->call;
	struct live_block block = { context_result(context), call->size };

	if (!heap->blocks || !call->has_returned || !call->allocates)
		return;
	call->has_returned = false;
	if (call->result_at)
		block.address = (int)block.address ? 0 : *call->result_at;
	lock_take(&heap->blocks->lock);
	/* A realloc() that fails leaves the old block, unless it was asked for nothing. */
	put_in(heap, block.address || !call->size ? block : call->resized);
	lock_release(&heap->blocks->lock);
}
