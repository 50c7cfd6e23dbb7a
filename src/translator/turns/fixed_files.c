/* The machine of a stable run, as /proc and /sys describe it. The program opens a copy in memory.
 */
#include "translator/engine/isa.h"
#include "translator/engine/maps.h"
#include "translator/engine/text.h"
#include "translator/turns/fixed_machine.h"
#include "translator/turns/turn.h"

#include <fcntl.h>
#include <unistd.h>

#define NO_LIMIT "9223372036854771712\n" /* as version 1 of cgroups says it */
#define IDLE_CPU " 0 0 0 400 0 0 0 0 0 0\n"

static const struct fixed_file {
	const char *folder; /* what the path starts with */
	const char *name;   /* its last part; NULL for any */
	const char *text;   /* NULL if there is no such file */
} fixed_files[] = {
	{ "/proc/meminfo", NULL,
	  "MemTotal:        8388608 kB\nMemFree:         7340032 kB\nMemAvailable:    7340032 kB\n"
	  "Buffers:               0 kB\nCached:                0 kB\nSwapCached:            0 kB\n"
	  "Active:          1048576 kB\nInactive:              0 kB\nSwapTotal:             0 kB\n"
	  "SwapFree:              0 kB\nShmem:                 0 kB\nHugePages_Total:       0\n" },
	{ "/proc/stat", NULL,
	  "cpu  0 0 0 1600 0 0 0 0 0 0\ncpu0" IDLE_CPU "cpu1" IDLE_CPU "cpu2" IDLE_CPU
	  "cpu3" IDLE_CPU "intr 0\nctxt 0\nbtime 1000000000\nprocesses 1\nprocs_running 1\n"
	  "procs_blocked 0\n" },
	{ "/proc/loadavg", NULL, "0.00 0.00 0.00 1/1 1\n" },
	{ "/proc/cgroups", NULL, "#subsys_name\thierarchy\tnum_cgroups\tenabled\n" },
	{ "/proc/self/cgroup", NULL, "0::/\n" },
	{ "/sys/devices/system/cpu/online", NULL, "0-3\n" },
	{ "/sys/devices/system/cpu/possible", NULL, "0-3\n" },
	{ "/sys/devices/system/cpu/present", NULL, "0-3\n" },
	{ "/sys/devices/system/cpu/offline", NULL, "\n" },
	{ "/sys/devices/system/cpu/kernel_max", NULL, "3\n" },
	{ "/sys/devices/system/cpu", NULL, NULL },
	{ "/sys/devices/system/node", NULL, NULL },
	{ "/sys/fs/cgroup/", "cpu.max", "max 100000\n" },
	{ "/sys/fs/cgroup/", "cpu.weight", "100\n" },
	{ "/sys/fs/cgroup/", "cpuset.cpus", "0-3\n" },
	{ "/sys/fs/cgroup/", "cpuset.cpus.effective", "0-3\n" },
	{ "/sys/fs/cgroup/", "memory.max", "max\n" },
	{ "/sys/fs/cgroup/", "memory.high", "max\n" },
	{ "/sys/fs/cgroup/", "memory.current", "1073741824\n" },
	{ "/sys/fs/cgroup/", "cpu.cfs_quota_us", "-1\n" },
	{ "/sys/fs/cgroup/", "cpu.cfs_period_us", "100000\n" },
	{ "/sys/fs/cgroup/", "cpu.shares", "1024\n" },
	{ "/sys/fs/cgroup/", "memory.limit_in_bytes", NO_LIMIT },
	{ "/sys/fs/cgroup/", "memory.soft_limit_in_bytes", NO_LIMIT },
	{ "/sys/fs/cgroup/", "memory.usage_in_bytes", "1073741824\n" },
};

/* Files of /proc that are left real, and that differ from one run to the next. */
static const char *const changing_files[] = { "stat",	      "statm",	   "status", "smaps",
					      "smaps_rollup", "uptime",	   "io",     "vmstat",
					      "sched",	      "schedstat", "uuid" };

/* A file in memory that is being written. */
struct file_copy {
	const struct thread *thread;
	int fd;
	bool failed;
	bool hidden; /* the lines that are being read are about the engine's memory */
	size_t size;
	char text[2 * PATH_MAX];
};

static void flush(struct file_copy *copy)
{
	copy->failed |= sys(SYS_write, copy->fd, copy->text, copy->size) != (long)copy->size;
	copy->size = 0;
}

static void put(struct file_copy *copy, const char *text)
{
	for (; *text; text++) {
		if (copy->size == sizeof(copy->text))
			flush(copy);
		copy->text[copy->size++] = *text;
	}
}

static void put_cpus(struct file_copy *copy)
{
	for (char number[] = "0\n"; number[0] < '0' + STABLE_CPUS; number[0]++) {
		put(copy, "processor\t: ");
		put(copy, number);
		put(copy, "physical id\t: 0\nsiblings\t: 4\ncpu cores\t: 4\ncore id\t\t: ");
		put(copy, number);
		put(copy, isa_stable_description());
		put(copy, "\n\n");
	}
}

/* What the launcher's own loader mapped lies above the ledger, which came after it. */
static bool is_engine_memory(uintptr_t address)
{
	bool ours;

	memory_owner_end(address, &ours);
	return ours || (address >= ISA_STABLE_STACK_TOP && address >= (uintptr_t)run_ledger);
}

static void put_allowed_cpus(struct file_copy *copy)
{
	static const char *const lists[] = { "",    "0",     "1",   "0-1", "2",	  "0,2",
					     "1-2", "0-2",   "3",   "0,3", "1,3", "0-1,3",
					     "2-3", "0,2-3", "1-3", "0-3" };
	unsigned cpus = machine_cpus_of(copy->thread);

	put(copy, "Cpus_allowed:\t");
	put(copy, (char[]){ "0123456789abcdef"[cpus], '\0' });
	put(copy, "\nCpus_allowed_list:\t");
	put(copy, lists[cpus]);
	put(copy, "\n");
}

/* A line of maps, smaps or status. Only those that begin a mapping start with a number. */
static void put_line(struct file_copy *copy, const char *line)
{
	const char *rest = line;
	uintptr_t address = text_take_number(&rest, 16);

	if (address && rest[-1] == '-')
		copy->hidden = is_engine_memory(address);
	if (text_after(line, "Cpus_allowed:"))
		put_allowed_cpus(copy);
	if (!copy->hidden && !text_after(line, "Cpus_allowed")) {
		put(copy, line);
		put(copy, "\n");
	}
}

static void put_own_file(struct file_copy *copy, const char *path)
{
	char lines[2 * PATH_MAX];
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), got = fd;
	size_t used = 0;

	while (fd >= 0 && (got = sys(SYS_read, fd, lines + used, sizeof(lines) - used)) > 0) {
		size_t start = 0;

		used += got;
		for (size_t i = 0; i < used; i++) {
			if (lines[i] == '\n') {
				lines[i] = '\0';
				put_line(copy, lines + start);
				start = i + 1;
			}
		}
		bytes_copy(lines, lines + start, used -= start);
	}
	copy->failed |= got < 0;
	if (fd >= 0)
		sys(SYS_close, fd);
}

static bool is_own_file(const char *path)
{
	return is_own_proc_file(path, "maps") || is_own_proc_file(path, "smaps") ||
	       is_own_proc_file(path, "status");
}

static const struct fixed_file *find_fixed(const char *path)
{
	for (const struct fixed_file *file = fixed_files;
	     file < fixed_files + ARRAY_SIZE(fixed_files); file++) {
		const char *rest = text_after(path, file->folder);

		if (rest && (file->name ? text_equal(text_basename(path), file->name)
					: !*rest || *rest == '/'))
			return file;
	}
	return NULL;
}

/* If no copy can be made, the program gets the real file. */
static enum syscall_outcome open_copy(struct thread *thread, const char *path, int flags,
				      const struct fixed_file *file)
{
	struct file_copy copy = { .thread = thread,
				  .fd = (int)sys(SYS_memfd_create, text_basename(path),
						 flags & O_CLOEXEC ? MFD_CLOEXEC : 0) };

	if (copy.fd >= 0) {
		if (file)
			put(&copy, file->text);
		else if (is_own_file(path))
			put_own_file(&copy, path);
		else
			put_cpus(&copy);
		flush(&copy);
		if (!copy.failed && sys(SYS_lseek, copy.fd, 0, SEEK_SET) == 0)
			return syscall_done(thread, copy.fd);
		sys(SYS_close, copy.fd);
	}
	ledger_note_unfixed(run_ledger, STEADY_SAW_MACHINE);
	return SYSCALL_UNHANDLED;
}

enum syscall_outcome machine_open(struct thread *thread, int index)
{
	const char *path = (const char *)argument(thread, index);
	int flags = (int)argument(thread, index + 1);

	if (flags & (O_ACCMODE | O_PATH) || !user_string_readable(path, PATH_MAX) ||
	    !(text_after(path, "/proc/") || text_after(path, "/sys/")))
		return SYSCALL_UNHANDLED;
	const struct fixed_file *file = find_fixed(path);

	for (size_t i = 0; !file && i < ARRAY_SIZE(changing_files); i++)
		if (text_equal(text_basename(path), changing_files[i]))
			ledger_note_unfixed(run_ledger, STEADY_SAW_MACHINE);
	if (!file && !is_own_file(path) && !text_equal(path, "/proc/cpuinfo"))
		return SYSCALL_UNHANDLED;
	ledger_note_seen(run_ledger, STEADY_SAW_MACHINE);
	if (file && !file->text)
		return syscall_done(thread, -ENOENT);
	return flags & O_DIRECTORY ? SYSCALL_UNHANDLED : open_copy(thread, path, flags, file);
}
