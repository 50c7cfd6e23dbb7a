#include "translator/engine/paths.h"

#include "translator/engine/builder.h"
#include "translator/engine/sites.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/symbols.h"
#include "translator/engine/text.h"

#define FIRST_CAPACITY 16384
#define MOST_PATHS ((size_t)1 << PATH_BITS)
#define BUCKETS 65536
/* An old array can never be freed, so the first goes where it has room to grow in place. */
#define ARRAY_ADDRESS 0x554080000000

struct path *paths;

static size_t path_count = 1, capacity;
static uint32_t *buckets;

static uint64_t function_at(const struct area *area, uintptr_t pc)
{
	uint64_t offset = symbols_function_at(symbols_of(area), pc - area->base);

	return offset ? location_in(area->object, offset) : 0;
}

static enum transfer transfer_of(const struct instruction *last, const struct area *area)
{
	if (!(engine.log & LOG_STACKS))
		return TRANSFER_NONE;
	switch (last->flow) {
	case FLOW_CALL:
	case FLOW_INDIRECT_CALL:
		return TRANSFER_CALL;
	case FLOW_RETURN:
		return TRANSFER_RETURN;
	case FLOW_INDIRECT_JUMP:
		return TRANSFER_INDIRECT_JUMP;
	case FLOW_JUMP:
	case FLOW_CONDITIONAL:
		return function_at(area, last->target) ==
				       location_in(area->object, last->target - area->base)
			       ? TRANSFER_JUMP
			       : TRANSFER_NONE;
	default:
		return TRANSFER_NONE;
	}
}

static enum role role_at(const struct instruction *instruction, const struct area *area)
{
	return symbols_role_at(symbols_of(area), instruction->pc - area->base);
}

static enum capture captures_of(const struct instruction *instruction, const struct area *area)
{
	bool addresses = engine.log & LOG_ADDRESSES;

	if (!(engine.log & LOG_KEPT))
		return CAPTURE_NOTHING;
	if (instruction->repeats && engine_counts(TRANSLATOR_REP_ITERATIONS))
		return CAPTURE_REPEATS;
	if (addresses && instruction->facts->work == WORK_GATHER)
		return CAPTURE_GATHER;
	if (engine.log & LOG_ALLOCATORS && role_is_allocator(role_at(instruction, area)))
		return CAPTURE_ARGUMENTS;
	return CAPTURE_NOTHING;
}

bool paths_end_at(const struct instruction *instruction, const struct area *area)
{
	return engine.log && (captures_of(instruction, area) || transfer_of(instruction, area));
}

/* Make @path, which holds the blocks before @block, go on through @count of its instructions. */
static void extend(struct path *path, const struct block *block, unsigned count, uint64_t location)
{
	unsigned ran = (1U << count) - 1;
	uint64_t counts[TRANSLATOR_EVENT_COUNT] = { 0 };

	block_count_start(block, count, counts);
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		path->counts[event] += counts[event];
	path->end = block_pc(block, count);
	path->last = location + (block_pc(block, count - 1) - block->pc);
	path->previous = block->debt.path;
	if (!path->has_lines && !(engine.log & LOG_SITES))
		return;
	path->site = sites_add(
		engine.sites,
		(struct site){ .location = location,
			       .lengths = block->lengths & ~0ULL >> (64 - 4 * count),
			       .previous = path->site,
			       .loads = block->loads & ran,
			       .stores = block->stores & ran,
			       .ending = count == block->count ? block->ending : ENDS_PLAINLY,
			       .makes_syscall = path->counts[TRANSLATOR_SYSCALLS] });
}

static struct path empty_path(uintptr_t pc, const struct area *area)
{
	struct path path = { .pc = pc, .location = location_in(area->object, pc - area->base) };

	if (engine.log & LOG_STACKS) {
		const struct symbols *symbols = symbols_of(area);

		path.function = function_at(area, pc);
		path.is_generated = symbols && symbols->is_generated;
		path.has_lines = path.is_generated || (symbols && symbols->has_lines);
	}
	return path;
}

static struct path *new_array(size_t count)
{
	return memory_map_near(ARRAY_ADDRESS, count * sizeof(*paths), PROT_READ | PROT_WRITE, 0);
}

static bool make_room(void)
{
	if (path_count < capacity)
		return true;
	size_t wanted = smaller(larger(FIRST_CAPACITY, 4 * capacity), MOST_PATHS);

	if (wanted == capacity)
		return false;
	if (!capacity ||
	    !memory_map_near((uintptr_t)(paths + capacity), (wanted - capacity) * sizeof(*paths),
			     PROT_READ | PROT_WRITE, MAP_FIXED_NOREPLACE)) {
		struct path *larger_array = new_array(wanted);

		if (!larger_array)
			return false;
		bytes_copy(larger_array, paths, capacity * sizeof(*paths));
		STORE(paths, larger_array);
	}
	capacity = wanted;
	return true;
}

static bool is_same_path(const struct path *a, const struct path *b)
{
	return a->digest == b->digest && a->pc == b->pc && a->end == b->end &&
	       a->location == b->location && a->last == b->last && a->previous == b->previous;
}

static uint32_t digest_of(const struct path_draft *draft)
{
	uint32_t digest = engine.log << TRANSLATOR_ALL_EVENTS ^ engine.events;

	for (const struct instruction *at = draft->first; at < draft->first + draft->count; at++)
		for (int i = 0; i < at->length; i++)
			digest = (digest ^ at->bytes[i]) * 0x01000193;
	return digest;
}

/* Code that is translated again and again keeps its paths. */
static uint32_t intern(struct path *path, const struct path_draft *draft)
{
	if (!buckets && !(buckets = memory_allocate(BUCKETS * sizeof(*buckets))))
		return 0;
	uint32_t *bucket = &buckets[(path->end / 8 + path->end / MiB * 40503) % BUCKETS];

	for (uint32_t i = *bucket; i; i = paths[i].next)
		if (is_same_path(&paths[i], path))
			return i;
	if (!make_room() || (engine.log & LOG_ADDRESSES && !(path->note = engine.annotate(draft))))
		return 0;
	path->next = *bucket;
	paths[path_count] = *path;
	return *bucket = path_count++;
}

void paths_snapshot(struct snapshot *snapshot)
{
	size_t count = path_count, room = capacity;

	SNAPSHOT_VALUE(snapshot, count);
	SNAPSHOT_VALUE(snapshot, room);
	if (snapshot->failed || !room)
		return;
	struct path *array = snapshot->loading ? new_array(room) : paths;
	uint32_t *heads = snapshot->loading ? memory_allocate(BUCKETS * sizeof(*heads)) : buckets;

	snapshot_mapping(snapshot, array, room * sizeof(*array), PROT_READ | PROT_WRITE);
	snapshot_part(snapshot, array, count * sizeof(*array));
	snapshot_memory(snapshot, heads, BUCKETS * sizeof(*heads));
	if (snapshot->failed)
		return;
	paths = array;
	buckets = heads;
	path_count = count;
	capacity = room;
}

uint32_t paths_add(const struct block *block, const struct instruction *first,
		   const struct access_plan *plan, const struct area *area)
{
	const struct instruction *last = &first[block->count - 1];
	const struct path_draft draft = { block->debt.path ? &paths[block->debt.path] : NULL, first,
					  block->count, plan, area };
	struct path path = draft.previous ? *draft.previous : empty_path(block->pc, area);

	path.counts[TRANSLATOR_SYSCALLS] = last->flow == FLOW_SYSCALL;
	path.transfer = transfer_of(last, area);
	path.captures = captures_of(last, area);
	path.role = path.captures == CAPTURE_ARGUMENTS ? role_at(last, area) : ROLE_NONE;
	path.addresses += plan->count;
	path.in_place = !(engine.log & LOG_KEPT);
	path.digest = digest_of(&draft);
	extend(&path, block, block->count, location_in(area->object, block->pc - area->base));
	return intern(&path, &draft);
}

struct path paths_shortened(const struct block *block, unsigned done)
{
	const struct path *whole = &paths[block->path];
	uint64_t location = whole->last - (block_pc(block, block->count - 1) - block->pc);
	struct path path = { .pc = whole->pc,
			     .location = whole->location,
			     .function = whole->function,
			     .in_place = whole->in_place,
			     .has_lines = whole->has_lines };

	if (block->debt.path)
		path = paths[block->debt.path];
	if (done)
		extend(&path, block, done, location);
	return path;
}
