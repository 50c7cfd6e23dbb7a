#include "translator/engine/chunks.h"

#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/snapshot.h"

#define CHUNK_LIMIT 512
#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)
/* No instruction, with its share of entry and counting, needs more than this. */
#define MOST_CODE 512
#define MOST_MARKS 48

/*
 * A region does not see the program call mlockall(), which counts all that is mapped. So there a
 * chunk starts with a sixteenth of each array, and doubles when it is full.
 */
#define FIRST_HALVINGS 4
#define ARRAY(name)                                                                \
	{                                                                          \
		offsetof(struct chunk, name), sizeof(((struct chunk *)NULL)->name) \
	}

static const struct {
	size_t start, size;
} arrays[] = { ARRAY(code),   ARRAY(stubs), ARRAY(constants), ARRAY(traces),
	       ARRAY(blocks), ARRAY(exits), ARRAY(marks),     { CHUNK_SIZE, 0 } };

#define ARRAY_COUNT (ARRAY_SIZE(arrays) - 1)

/* Signal handlers read this without the lock, so an entry is never moved. */
static struct placement {
	uintptr_t code; /* 0 if the entry is free */
	uintptr_t home; /* the program's address that it was made for */
	struct chunk *chunk;
	unsigned halvings; /* of each of its arrays, of which the rest is not mapped */
} placements[CHUNK_LIMIT];
static size_t placement_count;

/* Where memory may not be writable and executable at once, a chunk is mapped twice. */
static bool two_views;

static uintptr_t reserve_anywhere(void)
{
	uintptr_t start = (uintptr_t)memory_map(2 * CHUNK_SIZE, PROT_NONE);
	uintptr_t aligned = align_up(start, CHUNK_SIZE);

	if (!start)
		return 0;
	memory_free((void *)start, aligned - start);
	memory_free((void *)(aligned + CHUNK_SIZE), start + CHUNK_SIZE - aligned);
	return aligned;
}

/*
 * Start at the edge of reach, which leaves the program room to grow. Below a module is safer than
 * above, where its heap and the stack are, but a stable run's own mappings go downward.
 */
static uintptr_t reserve_near(uintptr_t pc)
{
	bool above = engine.stable || pc < 4 * GiB;

	for (int side = 0; side < 2; side++, above = !above) {
		for (size_t away = ISA_REACH / 8 * 7; away > CHUNK_SIZE; away -= CHUNK_SIZE) {
			uintptr_t address = align_down(above ? pc + away : pc - away, CHUNK_SIZE);

			if (address && (above || away < pc) &&
			    memory_map_near(address, CHUNK_SIZE, PROT_NONE, MAP_FIXED_NOREPLACE))
				return address;
		}
	}
	return reserve_anywhere();
}

static struct chunk *map_twice(uintptr_t code)
{
	long fd = memory_file("steadycount", MFD_CLOEXEC, CHUNK_SIZE);

	if (sys_failed(fd))
		return NULL;
	uintptr_t data = reserve_anywhere();
	int flags = MAP_SHARED | MAP_FIXED;
	bool mapped =
		data && sys(SYS_ftruncate, fd, CHUNK_SIZE) == 0 &&
		!sys_failed(sys(SYS_mmap, code, CHUNK_SIZE, PROT_READ | PROT_EXEC, flags, fd)) &&
		!sys_failed(sys(SYS_mmap, data, CHUNK_SIZE, PROT_READ | PROT_WRITE, flags, fd));

	sys(SYS_close, fd);
	if (!mapped) {
		memory_free((void *)data, CHUNK_SIZE);
		return NULL;
	}
	/* These have replaced the reservations, and what the kernel had been told of them. */
	sys(SYS_madvise, code, CHUNK_SIZE, MADV_DONTDUMP);
	sys(SYS_madvise, data, CHUNK_SIZE, MADV_DONTDUMP);
	return (struct chunk *)data;
}

static struct chunk *map_chunk(uintptr_t code)
{
	if (!two_views && sys(SYS_mprotect, code, CHUNK_SIZE, ALL_ACCESS) == 0)
		return (struct chunk *)code;
	two_views = true;
	struct chunk *chunk = map_twice(code);

	if (chunk)
		chunk->shift = code - (uintptr_t)chunk;
	else
		memory_free((void *)code, CHUNK_SIZE);
	return chunk;
}

static void unmap_chunk(struct chunk *chunk, uintptr_t code)
{
	if (code != (uintptr_t)chunk)
		memory_free((void *)code, CHUNK_SIZE);
	memory_free(chunk, CHUNK_SIZE);
}

static size_t first_page(size_t array)
{
	return align_down(arrays[array].start, page_size);
}

/* Return: where the pages of an array end. One that it shares with the next is the next one's. */
static size_t mapped_end(size_t array, unsigned halvings)
{
	size_t end = align_up(arrays[array].start + (arrays[array].size >> halvings), page_size);

	return halvings ? smaller(end, first_page(array + 1)) : first_page(array + 1);
}

static void unmap_between(uintptr_t code, size_t start, size_t end)
{
	memory_free((void *)(code + start), end - start);
}

/* Shrink the first @count arrays. */
static void shrink(uintptr_t code, size_t count, unsigned from, unsigned to)
{
	for (size_t i = 0; i < count; i++)
		unmap_between(code, mapped_end(i, to), mapped_end(i, from));
}

/* The program may have taken the room meanwhile. */
static bool grow(struct placement *placement)
{
	unsigned halvings = placement->halvings;

	if (!halvings || placement->chunk->retired_at)
		return false;
	for (size_t i = 0; i < ARRAY_COUNT; i++) {
		size_t start = mapped_end(i, halvings), size = mapped_end(i, halvings - 1) - start;

		if (size && !memory_map_near(placement->code + start, size, ALL_ACCESS,
					     MAP_FIXED_NOREPLACE)) {
			shrink(placement->code, i, halvings - 1, halvings);
			return false;
		}
	}
	STORE(placement->halvings, halvings - 1);
	return true;
}

bool chunks_possible(void)
{
	uintptr_t code = reserve_anywhere();
	struct chunk *chunk = code ? map_chunk(code) : NULL;

	if (chunk)
		unmap_chunk(chunk, code);
	return chunk;
}

bool chunks_shared(void)
{
	return two_views;
}

struct chunk *chunk_create(uintptr_t pc)
{
	size_t index = 0;

	while (index < placement_count && placements[index].code)
		index++;
	uintptr_t code = index < CHUNK_LIMIT ? reserve_near(pc) : 0;
	struct chunk *chunk = code ? map_chunk(code) : NULL;

	if (!chunk)
		return NULL;
	/* A small program uses a few pages of each part, and would pay to clear huge ones. */
	sys(SYS_madvise, chunk, CHUNK_SIZE, MADV_NOHUGEPAGE);
	chunk->code_size = isa_emit_chunk_start(chunk);
	placements[index].halvings = engine.regions && !two_views ? FIRST_HALVINGS : 0;
	shrink(code, ARRAY_COUNT, 0, placements[index].halvings);
	placements[index].chunk = chunk;
	placements[index].home = pc;
	STORE(placements[index].code, code);
	if (index == placement_count)
		STORE(placement_count, index + 1);
	return chunk;
}

static void snapshot_chunk(struct snapshot *snapshot, struct chunk *chunk)
{
	snapshot_mapping(snapshot, chunk, CHUNK_SIZE, ALL_ACCESS);
	if (snapshot->failed)
		return;
	if (snapshot->loading) {
		isa_emit_chunk_start(chunk); /* which leads to this process's engine */
		return;
	}
#define PART(array, count) snapshot_part(snapshot, array, (count) * sizeof((array)[0]))
	PART(chunk->code, chunk->code_size);
	PART(chunk->stubs, chunk->exit_count);
	snapshot_part(snapshot, &chunk->shift, (char *)chunk->constants - (char *)&chunk->shift);
	PART(chunk->constants, chunk->constant_count);
	PART(chunk->traces, chunk->trace_count);
	PART(chunk->blocks, chunk->block_count);
	PART(chunk->exits, chunk->exit_count);
	PART(chunk->marks, chunk->mark_count);
#undef PART
}

void chunks_snapshot(struct snapshot *snapshot)
{
	size_t count = placement_count;

	SNAPSHOT_VALUE(snapshot, count);
	for (size_t i = 0; i < count && !snapshot->failed; i++) {
		struct placement placement = placements[i];

		if (!snapshot->loading && placement.code && placement.chunk->retired_at)
			placement.code = 0;
		SNAPSHOT_VALUE(snapshot, placement);
		if (placement.code && snapshot->loading) {
			snapshot->failed |= !memory_map_near(placement.code, CHUNK_SIZE, PROT_NONE,
							     MAP_FIXED_NOREPLACE);
			if (!snapshot->failed)
				placements[placement_count++] = placement;
		}
		if (placement.code)
			snapshot_chunk(snapshot, placement.chunk);
	}
}

static bool has_room(const struct placement *placement)
{
	const struct chunk *chunk = placement->chunk;
	unsigned halvings = placement->halvings;

	return !chunk->retired_at &&
	       chunk->code_size + TRACE_LIMIT * MOST_CODE <= ISA_CHUNK_CODE >> halvings &&
	       chunk->block_count + TRACE_LIMIT + 1 <= ARRAY_SIZE(chunk->blocks) >> halvings &&
	       chunk->exit_count + 5 * (TRACE_LIMIT + 1) <= ARRAY_SIZE(chunk->exits) >> halvings &&
	       chunk->mark_count + TRACE_LIMIT * MOST_MARKS <= ARRAY_SIZE(chunk->marks) >>
		       halvings &&
	       chunk->trace_count < ARRAY_SIZE(chunk->traces) >> halvings;
}

static uintptr_t distance(uintptr_t a, uintptr_t b)
{
	return a > b ? a - b : b - a;
}

struct chunk *chunk_with_room(uintptr_t pc)
{
	for (size_t i = placement_count; i--;) {
		struct placement *placement = &placements[i];

		/* Where there was no room near a module, its chunk is far from it. */
		if (placement->code &&
		    (distance(placement->code, pc) < ISA_REACH ||
		     distance(placement->home, pc) < ISA_REACH / 8) &&
		    (has_room(placement) || (grow(placement) && has_room(placement))))
			return placement->chunk;
	}
	return NULL;
}

size_t chunks_in_use(void)
{
	size_t count = 0;

	for (size_t i = 0; i < placement_count; i++)
		count += placements[i].code && !placements[i].chunk->retired_at;
	return count;
}

void chunks_retire(uint64_t epoch)
{
	for (size_t i = 0; i < placement_count; i++)
		if (placements[i].code && !placements[i].chunk->retired_at)
			placements[i].chunk->retired_at = epoch;
}

void chunks_free(uint64_t epoch)
{
	for (size_t i = 0; i < placement_count; i++) {
		uintptr_t code = placements[i].code;
		struct chunk *chunk = placements[i].chunk;

		/* A forked child frees them all, and must not write to those that it shares. */
		if (!code || (epoch != UINT64_MAX && chunk->retired_at - 1 >= epoch))
			continue;
		STORE(placements[i].code, 0);
		if (!placements[i].halvings)
			unmap_chunk(chunk, code);
		for (size_t array = 0; placements[i].halvings && array < ARRAY_COUNT; array++)
			unmap_between(code, first_page(array),
				      mapped_end(array, placements[i].halvings));
	}
}

/* Code and stubs are the first two arrays. What lies beyond their pages may be the program's. */
static bool is_code(const struct placement *placement, size_t offset)
{
	return offset < mapped_end(offset >= first_page(1), LOAD(placement->halvings)) ||
	       !placement->halvings;
}

struct chunk *chunk_running(uintptr_t code)
{
	uintptr_t start = align_down(code, CHUNK_SIZE);

	for (size_t i = LOAD(placement_count); start && i--;)
		if (LOAD(placements[i].code) == start && is_code(&placements[i], code - start))
			return placements[i].chunk;
	return NULL;
}

struct block *chunk_block_at(struct chunk *chunk, uintptr_t code)
{
	size_t offset = code % CHUNK_SIZE, low = 0, high = LOAD(chunk->block_count);

	if (offset >= ISA_CHUNK_CODE)
		return NULL;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (chunk->blocks[middle].code <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &chunk->blocks[low - 1] : NULL;
}
