#include "translator/engine/snapshot.h"

#include "base/units.h"
#include "translator/engine/allocators.h"
#include "translator/engine/cache.h"
#include "translator/engine/isa.h"
#include "translator/engine/paths.h"
#include "translator/engine/rseq.h"
#include "translator/engine/text.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <time.h>

#define MOST_MODULES 160
/* How long after a change to a file another may get the same time stamp. */
#define FINE_STAMP_NS 50000000L
#define COARSE_STAMP_NS (3 * NS_PER_SECOND)

static struct module {
	uintptr_t start, end, base;
	uint64_t file;
	uint32_t object;
	enum abort_handlers handlers;
} expected[MOST_MODULES];
static size_t expected_count;

void snapshot_bytes(struct snapshot *snapshot, void *value, size_t size)
{
	uint8_t *kept = snapshot->values + snapshot->used;

	snapshot->failed |= size > sizeof(snapshot->values) - snapshot->used;
	if (snapshot->failed)
		return;
	bytes_copy(snapshot->loading ? value : kept, snapshot->loading ? kept : value, size);
	snapshot->used += size;
}

void snapshot_require(struct snapshot *snapshot, uint64_t value)
{
	uint64_t saved = value;

	SNAPSHOT_VALUE(snapshot, saved);
	snapshot->failed |= saved != value;
}

static void write_at(struct snapshot *snapshot, const char *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size && !snapshot->failed;) {
		long written =
			sys(SYS_pwrite64, snapshot->fd, bytes + done, size - done, offset + done);

		snapshot->failed = written <= 0;
		done += written;
	}
	snapshot->written += size;
}

static uint64_t take_room(struct snapshot *snapshot, size_t size)
{
	uint64_t room = align_up(size, page_size);
	uint64_t offset = FETCH_ADD(*snapshot->file_end, room);

	/* A page beyond the end of the file could not be touched. */
	write_at(snapshot, "", 1, offset + room - 1);
	return offset;
}

void snapshot_copy(struct snapshot *snapshot, void *bytes, size_t size)
{
	uint64_t offset = snapshot->loading ? 0 : take_room(snapshot, size);

	SNAPSHOT_VALUE(snapshot, offset);
	if (!snapshot->loading)
		write_at(snapshot, bytes, size, offset);
	else if (!snapshot->failed)
		snapshot->failed =
			sys(SYS_pread64, snapshot->fd, bytes, size, offset) != (long)size;
}

void snapshot_mapping(struct snapshot *snapshot, void *memory, size_t size, int protection)
{
	uint64_t offset = snapshot->loading ? 0 : take_room(snapshot, size);

	SNAPSHOT_VALUE(snapshot, offset);
	snapshot->shift = offset - (uintptr_t)memory;
	snapshot->failed |= !memory;
	if (!snapshot->loading || snapshot->failed)
		return;
	snapshot->failed =
		sys_failed(sys(SYS_mmap, memory, size, protection,
			       MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, snapshot->fd, offset));
	sys(SYS_madvise, memory, size, MADV_DONTDUMP);
}

void snapshot_part(struct snapshot *snapshot, const void *part, size_t size)
{
	if (!snapshot->loading)
		write_at(snapshot, part, size, (uintptr_t)part + snapshot->shift);
}

void snapshot_memory(struct snapshot *snapshot, void *memory, size_t size)
{
	snapshot_mapping(snapshot, memory, size, PROT_READ | PROT_WRITE);
	snapshot_part(snapshot, memory, size);
}

bool snapshot_begin(struct snapshot *snapshot)
{
	size_t size = sizeof(snapshot->values);

	if (snapshot->loading)
		snapshot->failed |= sys(SYS_pread64, snapshot->fd, snapshot->values, size,
					snapshot->start) != (long)size;
	else
		snapshot->start = take_room(snapshot, size);
	return !snapshot->failed;
}

bool snapshot_end(struct snapshot *snapshot)
{
	if (!snapshot->loading)
		write_at(snapshot, (char *)snapshot->values, snapshot->used, snapshot->start);
	return !snapshot->failed;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

static bool is_expected(uint64_t file)
{
	for (size_t i = 0; i < expected_count; i++)
		if (expected[i].file == file)
			return true;
	return false;
}

/* Whether any later change will show in the time stamp. In memory, a mapped write may not. */
static bool has_settled(int fd, const struct timespec *changed)
{
	struct statfs system;
	struct timespec now;

	return sys(SYS_fstatfs, fd, &system) == 0 && system.f_type != TMPFS_MAGIC &&
	       system.f_type != RAMFS_MAGIC && sys(SYS_clock_gettime, CLOCK_REALTIME, &now) == 0 &&
	       (now.tv_sec - changed->tv_sec) * NS_PER_SECOND + now.tv_nsec - changed->tv_nsec >
		       (changed->tv_nsec ? FINE_STAMP_NS : COARSE_STAMP_NS);
}

uint64_t snapshot_file_identity(int fd)
{
	struct stat status;
	uint64_t file = 0;

	if (engine.regions || sys(SYS_fstat, fd, &status) || !S_ISREG(status.st_mode))
		return 0;
	const uint64_t facts[] = { status.st_dev,	   status.st_ino,
				   status.st_size,	   status.st_ctim.tv_sec,
				   status.st_ctim.tv_nsec, status.st_mtim.tv_sec,
				   status.st_mtim.tv_nsec };

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		file = mix(file, facts[i]);
	return is_expected(file) || has_settled(fd, &status.st_ctim) ? file : 0;
}

static bool is_module(const struct module *module, const struct area *area)
{
	return area && area->module_end && module->start == area->start &&
	       module->end <= area->end && module->base == area->base &&
	       module->file == area->file && module->object == area->object;
}

uintptr_t snapshot_note_code(uintptr_t start, uintptr_t end, struct area *area)
{
	uintptr_t found = 0;

	for (size_t i = expected_count; i--;) {
		if (expected[i].start >= end || expected[i].end <= start)
			continue;
		if (is_module(&expected[i], area)) {
			found = expected[i].end;
			area->handlers = expected[i].handlers;
		} else {
			cache_invalidate(expected[i].start, expected[i].end);
		}
		expected[i] = expected[--expected_count];
	}
	return found;
}

/* Return: how many modules there are whose code is still their files', or that are expected. */
static size_t list_modules(struct module modules[MOST_MODULES])
{
	size_t count = expected_count;

	bytes_copy(modules, expected, count * sizeof(*modules));
	for (const struct area *area = areas_from(0); area && count < MOST_MODULES;
	     area = areas_from(area->end))
		if (area->file && area->module_end && area->start == area->module_start)
			modules[count++] =
				(struct module){ area->start, area->end,    area->base,
						 area->file,  area->object, area->handlers };
	return count;
}

static void remove_other_code(const struct module *modules, size_t count)
{
	for (uintptr_t from = SMALLEST_PAGE; from != UINTPTR_MAX;) {
		struct module next = { .start = UINTPTR_MAX, .end = UINTPTR_MAX };

		for (size_t i = 0; i < count; i++)
			if (modules[i].start >= from && modules[i].start < next.start)
				next = modules[i];
		if (next.start > from)
			cache_invalidate(from, next.start);
		from = next.end;
	}
}

static void snapshot_modules(struct snapshot *snapshot)
{
	struct module listed[MOST_MODULES];
	size_t count = 0;

	if (!snapshot->loading) {
		count = list_modules(listed);
		remove_other_code(listed, count);
	}
	SNAPSHOT_VALUE(snapshot, count);
	snapshot_bytes(snapshot, snapshot->loading ? expected : listed, count * sizeof(*listed));
	if (snapshot->loading)
		expected_count = count;
}

void snapshot_engine(struct snapshot *snapshot)
{
	/* Translated sections point at this process's own memory. */
	snapshot->failed |= rseq_is_used() || chunks_shared() || engine.given_up;
	snapshot_require(snapshot, engine_code_style());
	snapshot_modules(snapshot);
	chunks_snapshot(snapshot);
	cache_snapshot(snapshot);
	paths_snapshot(snapshot);
	SNAPSHOT_VALUE(snapshot, allocator_findings);
	isa_snapshot(snapshot);
}
