/* The program's ways of setting and reading its limits on memory: see engine/limits.h. */
#include "translator/engine/limits.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/text.h"
#include "translator/launcher/process.h"

#include <fcntl.h>
#include <sys/resource.h>

/* The widths of the columns of /proc/self/limits. */
#define NAME_WIDTH 26
#define VALUE_WIDTH 21

static enum syscall_outcome exchange(struct thread *thread, int pid, unsigned resource,
				     uintptr_t wanted, uintptr_t old)
{
	if ((pid && pid != sys(SYS_getpid)) || !limits_cover(resource))
		return SYSCALL_UNHANDLED;
	/* An inherited filter that refuses the program's own call must still have its say. */
	if (context_syscall(&thread->context) == SYS_setrlimit &&
	    sys_unchecked(SYS_setrlimit, resource, NULL) != -EFAULT)
		return SYSCALL_UNHANDLED;
	lock_take(&engine.lock);
	long result = limits_exchange(resource, (const struct limit *)wanted, (struct limit *)old);

	lock_release(&engine.lock);
	return result == -EPERM ? SYSCALL_UNHANDLED : syscall_done(thread, result);
}

static void write_value(char *column, uint64_t value)
{
	char *end = value == RLIM_INFINITY ? text_append(column, "unlimited")
					   : text_append_number(column, value);

	bytes_fill(end, ' ', column + VALUE_WIDTH - end);
}

static void correct_row(char *table, const char *name, unsigned resource)
{
	struct limit shown;

	while (*table && !text_after(table, name))
		table++;
	if (text_length(table) > NAME_WIDTH + 2 * VALUE_WIDTH && limits_cover(resource) &&
	    limits_exchange(resource, NULL, &shown) == 0) {
		write_value(table + NAME_WIDTH, shown.soft);
		write_value(table + NAME_WIDTH + VALUE_WIDTH, shown.hard);
	}
}

static enum syscall_outcome open_table(struct thread *thread, const char *path, int flags)
{
	char table[2048] = "";

	if (!limits_are_raised() || flags & O_ACCMODE || !user_string_readable(path, PATH_MAX) ||
	    !text_equal(path, "/proc/self/limits") || !sys_could(SYS_close))
		return SYSCALL_UNHANDLED;
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	long size = sys(SYS_read, fd, table, sizeof(table) - 1);

	sys(SYS_close, fd);
	correct_row(table, "Max data size", RLIMIT_DATA);
	correct_row(table, "Max address space", RLIMIT_AS);
	fd = memory_file("limits", flags & O_CLOEXEC ? MFD_CLOEXEC : 0, sizeof(table));
	if (size > 0 && sys(SYS_pwrite64, fd, table, size, 0) == size)
		return syscall_done(thread, fd);
	sys(SYS_close, fd);
	return SYSCALL_UNHANDLED;
}

enum syscall_outcome syscall_limits(struct thread *thread)
{
	const struct context *context = &thread->context;
	uintptr_t first = context_argument(context, 0), second = context_argument(context, 1);

	switch (context_syscall(context)) {
	case SYS_prlimit64:
		return exchange(thread, (int)first, second, context_argument(context, 2),
				context_argument(context, 3));
	case SYS_setrlimit:
		return second ? exchange(thread, 0, first, second, 0) : SYSCALL_UNHANDLED;
	case SYS_getrlimit:
		return second ? exchange(thread, 0, first, 0, second) : SYSCALL_UNHANDLED;
	case SYS_openat:
		return open_table(thread, (const char *)second, (int)context_argument(context, 2));
	default:
		return SYSCALL_UNHANDLED;
	}
}
