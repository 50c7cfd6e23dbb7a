#include "translator/engine/cache.h"

#include "translator/engine/hooks.h"
#include "translator/engine/isa.h"
#include "translator/engine/originals.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/stacks.h"
#include "translator/engine/text.h"

#define FIRST_BUCKETS 8192
#define PAGE_BUCKETS 8192
#define PAGE_BUCKETS_SIZE (PAGE_BUCKETS * sizeof(struct trace *))
#define TABLE_SIZE (ISA_LOOKUP_SIZE * sizeof(uintptr_t))
#define POPULATE_WRITE 23 /* since Linux 5.14 */
/* With this many chunks, the cache is flushed when most of it is dead; with the second, always. */
#define CHUNKS_WORTH_FLUSHING 4
#define MOST_CHUNKS 256

_Static_assert(TRACE_LIMIT * 15 <= SMALLEST_PAGE, "a trace may reach into only one more page");

uint64_t cache_epoch = 1;

static struct block **buckets;
static size_t bucket_count, live_blocks, dead_blocks;
static struct trace **page_buckets; /* traces, by the page of the program in which they start */
static const char *miss = isa_miss; /* the end of every list of pads */

/* Nearby code has nearby buckets, which spares the data cache. */
static struct block **bucket_of(uintptr_t pc)
{
	return &buckets[((pc >> 3) + (pc >> 21) * 40503) & (bucket_count - 1)];
}

static bool make_buckets(size_t count)
{
	struct block **fresh = memory_allocate(count * sizeof(struct block *));

	if (!fresh)
		return false;
	buckets = fresh;
	bucket_count = count;
	return true;
}

static void insert(struct block *block)
{
	struct block **bucket = bucket_of(block->pc);

	block->next = *bucket;
	*bucket = block;
}

static void grow(void)
{
	struct block **old = buckets;
	size_t old_count = bucket_count;

	if (!make_buckets((old_count == FIRST_BUCKETS ? 8 : 2) * old_count))
		return;
	for (size_t i = 0; i < old_count; i++) {
		for (struct block *block = old[i], *next; block; block = next) {
			next = block->next;
			insert(block);
		}
	}
	memory_free(old, old_count * sizeof(struct block *));
}

bool cache_init(void)
{
	struct trace **fresh = memory_allocate(PAGE_BUCKETS_SIZE);

	chunks_free(UINT64_MAX);
	live_blocks = dead_blocks = 0;
	sys(SYS_madvise, isa_lookup_table, TABLE_SIZE, POPULATE_WRITE);
	for (size_t i = 0; i < ISA_LOOKUP_SIZE; i++)
		isa_lookup_table[i] = (uintptr_t)miss;
	page_buckets = fresh ? fresh : page_buckets;
	return fresh && make_buckets(FIRST_BUCKETS);
}

/* The engine's code has another address in each process, but its first allocations have not. */
bool cache_share_misses(void)
{
	char *page = memory_allocate(page_size);

	if (!page)
		return false;
	isa_write_jump(page, (uintptr_t)isa_miss);
	if (sys(SYS_mprotect, page, page_size, PROT_READ | PROT_EXEC))
		return false;
	miss = page;
	return true;
}

void cache_snapshot(struct snapshot *snapshot)
{
	snapshot_require(snapshot, (uintptr_t)miss);
	snapshot_require(snapshot, (uintptr_t)isa_lookup_table);
	SNAPSHOT_VALUE(snapshot, bucket_count);
	SNAPSHOT_VALUE(snapshot, live_blocks);
	SNAPSHOT_VALUE(snapshot, dead_blocks);
	if (snapshot->loading && !snapshot->failed) {
		page_buckets = memory_allocate(PAGE_BUCKETS_SIZE);
		make_buckets(bucket_count);
	}
	snapshot_memory(snapshot, page_buckets, PAGE_BUCKETS_SIZE);
	snapshot_memory(snapshot, buckets, bucket_count * sizeof(struct block *));
	snapshot_memory(snapshot, isa_lookup_table, TABLE_SIZE);
}

size_t cache_size(void)
{
	return live_blocks;
}

struct block *cache_find(uintptr_t pc, struct debt debt, bool padded)
{
	for (struct block *block = *bucket_of(pc); block; block = block->next)
		if (block->pc == pc && block->debt.instructions == debt.instructions &&
		    block->debt.branches == debt.branches && block->debt.path == debt.path &&
		    (block->padded || !padded))
			return block;
	return NULL;
}

bool cache_holds(uintptr_t start, uintptr_t end)
{
	for (size_t i = 0; i < PAGE_BUCKETS; i++)
		for (const struct trace *trace = page_buckets[i]; trace; trace = trace->next)
			for (const struct block *block = trace->blocks;
			     block < trace->blocks + trace->block_count; block++)
				if (block->pc < end && block_pc(block, block->count) > start)
					return true;
	return false;
}

void cache_add(struct trace *trace)
{
	struct trace **bucket = &page_buckets[trace->blocks->pc / SMALLEST_PAGE % PAGE_BUCKETS];

	if (live_blocks > bucket_count)
		grow();
	for (size_t i = 0; i < trace->block_count; i++)
		if (trace->blocks[i].findable)
			insert(&trace->blocks[i]);
	live_blocks += trace->block_count;
	trace->next = *bucket;
	*bucket = trace;
}

void cache_link(struct exit *exit, struct block *block)
{
	if (exit->linked || chunk_of(exit)->retired_at || hooks_at(block->pc))
		return;
	exit->linked = true;
	exit->next = block->incoming;
	block->incoming = exit;
	isa_link(exit, block_entry(block));
}

void cache_list_pad(struct block *block)
{
	if (hooks_at(block->pc))
		return;
	uintptr_t *head = &isa_lookup_table[isa_lookup_index(block->pc)];

	if (block->listed)
		return;
	block->listed = true;
	block->next_pad = *head;
	STORE(*head, block_code(block) + block->pad);
}

static void unlist_pad(struct block *block)
{
	uintptr_t *link = &isa_lookup_table[isa_lookup_index(block->pc)];

	while (*link != block_code(block) + block->pad)
		link = &chunk_block_at(chunk_running(*link), *link)->next_pad;
	STORE(*link, block->next_pad);
}

static void remove_block(struct block *block)
{
	struct block **link = bucket_of(block->pc);

	while (*link != block)
		link = &(*link)->next;
	*link = block->next;
	if (block->listed)
		unlist_pad(block);
	for (struct exit *exit = block->incoming; exit; exit = exit->next) {
		exit->linked = false;
		isa_link(exit, 0);
	}
}

static void remove_overlapping(struct trace **link, uintptr_t start, uintptr_t end)
{
	while (*link) {
		struct trace *trace = *link;

		if (trace->blocks->pc >= end || trace->blocks->pc + trace->size <= start) {
			link = &trace->next;
			continue;
		}
		*link = trace->next;
		for (size_t i = 0; i < trace->block_count; i++)
			if (trace->blocks[i].findable)
				remove_block(&trace->blocks[i]);
		live_blocks -= trace->block_count;
		dead_blocks += trace->block_count;
	}
}

void cache_invalidate(uintptr_t start, uintptr_t end)
{
	uintptr_t first = start / SMALLEST_PAGE - 1;
	size_t count = smaller(end / SMALLEST_PAGE - first + 1, PAGE_BUCKETS);

	for (size_t i = 0; i < count && live_blocks; i++)
		remove_overlapping(&page_buckets[(first + i) % PAGE_BUCKETS], start, end);
}

static void free_unused_chunks(void)
{
	uint64_t oldest = cache_epoch;

	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	for (struct stack *stack = all_stacks; stack; stack = stack->next) {
		uint64_t epoch = stack->thread ? LOAD(stack->thread->epoch) : 0;

		if (epoch && epoch < oldest)
			oldest = epoch;
	}
	chunks_free(oldest);
}

/* With every link cut, each thread soon comes to the dispatcher, and lets go of the old chunks. */
void cache_flush(void)
{
	cache_invalidate(SMALLEST_PAGE, UINTPTR_MAX);
	originals_forget(0, UINTPTR_MAX);
	dead_blocks = 0;
	STORE(cache_epoch, cache_epoch + 1);
	chunks_retire(cache_epoch);
	free_unused_chunks();
}

struct chunk *cache_reserve(uintptr_t pc)
{
	struct chunk *chunk = chunk_with_room(pc);

	if (chunk)
		return chunk;
	size_t in_use = chunks_in_use();

	if (in_use >= MOST_CHUNKS || (in_use >= CHUNKS_WORTH_FLUSHING && dead_blocks > live_blocks))
		cache_flush();
	else
		free_unused_chunks();
	return chunk_create(pc);
}

void cache_after_fork(bool torn)
{
	if (!torn && !chunks_shared())
		return;
	originals_abandon();
	if (cache_init())
		return;
	bytes_fill(page_buckets, 0, PAGE_BUCKETS_SIZE);
	bytes_fill(buckets, 0, bucket_count * sizeof(struct block *));
}
