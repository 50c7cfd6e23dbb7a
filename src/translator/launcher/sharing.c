/*
 * The processes of a run share their translations, as snapshots (engine/snapshot.h) in a file that
 * only the supervisor keeps open. A snapshot holds for the addresses at which it was made, so a
 * process that loads one asks for the same places for its program and libraries.
 */
#include "translator/launcher/sharing.h"

#include "translator/engine/cache.h"
#include "translator/engine/snapshot.h"
#include "translator/instruments/model/path_costs.h"
#include "translator/launcher/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define MOST_PLACES 192
#define MOST_BYTES (512 * MiB)
#define QUERY_PERSONALITY 0xffffffff

static struct shared_program *program;
static uint64_t first_style;
static uintptr_t linker_start, linker_end;

/* The ranges that were reserved for modules, and whether this process has asked for each. */
static struct module_place {
	uintptr_t address;
	uint64_t size : 63;
	bool taken : 1;
} places[MOST_PLACES];
static size_t place_count;

/* A program that has turned off random addresses must not get those of one that has not. */
static struct shared_program *find_program(struct sharing *sharing, const char *path)
{
	struct stat status;

	if (sys(SYS_newfstatat, AT_FDCWD, path, &status, 0))
		return NULL;
	uint64_t key = (status.st_ino * 0x9e3779b97f4a7c15 + status.st_dev) ^
		       (uint64_t)sys(SYS_personality, QUERY_PERSONALITY) << 32;

	for (size_t i = 0; i < SHARED_PROGRAMS; i++) {
		struct shared_program *entry = &sharing->programs[(key + i) % SHARED_PROGRAMS];

		SWAP_IF(entry->key, 0, key);
		if (LOAD(entry->key) == key)
			return entry;
	}
	return NULL;
}

/* In another PID namespace the path may lead to any file, which is then not even opened. */
static int open_file(const struct sharing *sharing, int flags)
{
	struct stat status;

	if (!sys_could(SYS_close) || sys(SYS_newfstatat, AT_FDCWD, sharing->path, &status, 0) ||
	    status.st_dev != sharing->device || status.st_ino != sharing->inode)
		return -1;
	return (int)sys(SYS_openat, AT_FDCWD, sharing->path, flags | O_CLOEXEC);
}

/* Return: whether all has been saved or loaded. */
static bool transfer(struct snapshot *snapshot)
{
	snapshot->fd = open_file(&process.ledger->sharing, snapshot->loading ? O_RDONLY : O_RDWR);
	if (snapshot->fd < 0)
		return false;
	if (snapshot_begin(snapshot)) {
		path_costs_snapshot(snapshot);
		snapshot_engine(snapshot);
		SNAPSHOT_VALUE(snapshot, place_count);
		snapshot_bytes(snapshot, places, place_count * sizeof(*places));
		snapshot_end(snapshot);
	}
	sys(SYS_close, snapshot->fd);
	return !snapshot->failed;
}

static bool load(uint64_t start)
{
	struct snapshot snapshot;

	snapshot_init(&snapshot, true);
	snapshot.start = start;
	if (!transfer(&snapshot)) {
		place_count = 0;
		return false;
	}
	for (size_t i = 0; i < place_count; i++)
		places[i].taken = false;
	return true;
}

bool sharing_start(const char *path)
{
	first_style = engine_code_style();
	program = process.ledger->sharing.inode && cache_share_misses()
			  ? find_program(&process.ledger->sharing, path)
			  : NULL;
	if (program)
		FETCH_ADD(program->starts, 1);
	uint64_t start = program ? LOAD(program->snapshot) : 0;

	return (start && load(start - 1)) || cache_init();
}

/* Each new snapshot must add more than the last did, so that few are made. */
static bool is_worth_saving(void)
{
	uint64_t saves = LOAD(program->saves), blocks = LOAD(program->blocks);
	struct rlimit size;

	return LOAD(program->starts) > 1 && cache_size() > blocks + blocks * saves * saves / 512 &&
	       engine_code_style() == first_style &&
	       LOAD(process.ledger->sharing.written) < MOST_BYTES &&
	       sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &size) == 0 &&
	       size.rlim_cur == RLIM_INFINITY;
}

static __attribute__((noinline)) void save(void)
{
	struct sharing *sharing = &process.ledger->sharing;
	struct snapshot snapshot;

	snapshot_init(&snapshot, false);
	snapshot.file_end = &sharing->file_end;
	lock_take(&engine.lock);
	size_t blocks = cache_size();

	if (transfer(&snapshot)) {
		STORE(program->snapshot, snapshot.start + 1);
		STORE(program->blocks, blocks);
		FETCH_ADD(program->saves, 1);
	}
	lock_release(&engine.lock);
	FETCH_ADD(sharing->written, snapshot.written);
}

uintptr_t sharing_place(size_t size)
{
	for (size_t i = 0; i < place_count && !engine.stable; i++) {
		if (places[i].size == size && !places[i].taken) {
			places[i].taken = true;
			return places[i].address;
		}
	}
	return 0;
}

void sharing_note_place(uintptr_t asked, uintptr_t address, size_t size)
{
	if (!asked && !engine.stable && !sys_failed((long)address) && place_count < MOST_PLACES)
		places[place_count++] = (struct module_place){ address, size, true };
}

void sharing_note_linker(uintptr_t start, uintptr_t end)
{
	linker_start = start;
	linker_end = end;
}

/* The linker reserves a module's whole range first: with its file, or to align it with none. */
static bool reserves_for_module(const struct context *context)
{
	uint64_t flags = context_argument(context, 3);

	return context->pc - linker_start < linker_end - linker_start &&
	       !context_argument(context, 0) && !(flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) &&
	       (!(flags & MAP_ANONYMOUS) || context_argument(context, 2) == PROT_NONE);
}

static long map_module(const struct context *context)
{
	size_t size = context_argument(context, 1);

	lock_take(&engine.lock);
	uintptr_t asked = sharing_place(size);

	lock_release(&engine.lock);
	long address = syscall_mmap(context, asked, (int)context_argument(context, 3));

	lock_take(&engine.lock);
	sharing_note_place(asked, address, size);
	lock_release(&engine.lock);
	return address;
}

enum syscall_outcome syscall_sharing(struct thread *thread)
{
	const struct context *context = &thread->context;

	if (!program)
		return SYSCALL_UNHANDLED;
	if (context_syscall(context) == SYS_mmap && !engine.stable && reserves_for_module(context))
		return syscall_done(thread, map_module(context));
	if (context_syscall(context) == SYS_exit_group && is_worth_saving() &&
	    SWAP_IF(program->saving, false, true)) {
		save();
		STORE(program->saving, false);
	}
	return SYSCALL_UNHANDLED;
}
