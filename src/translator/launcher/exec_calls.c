/* The program's execs, and its ways of naming itself, which to the kernel name the launcher. */
#include "translator/engine/exec.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/text.h"
#include "translator/launcher/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>

static bool names_own_executable(const char *path)
{
	const char *rest = text_after(path, "/proc/");

	if (!rest)
		return false;
	if (text_equal(rest, "self/exe") || text_equal(rest, "thread-self/exe"))
		return true;
	if ((long)text_take_number(&rest, 10) != sys(SYS_getpid))
		return false;
	const char *task = text_after(rest, "task/");

	if (task)
		text_take_number(&task, 10);
	return text_equal(task ? task : rest, "exe");
}

static long read_own_link(const struct context *context, int buffer_argument)
{
	char *buffer = (char *)context_argument(context, buffer_argument);
	int size = (int)context_argument(context, buffer_argument + 1);
	size_t length = smaller(text_length(process.executable), size);
	/* The kernel checks the buffer, without writing more than the true answer would. */
	long result = sys(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", buffer,
			  size > 0 ? (int)length : size);

	if (sys_failed(result))
		return result;
	bytes_copy(buffer, process.executable, length);
	return (long)length;
}

/* Return: which argument of the context's call is a path whose last link is followed, or -1. */
static int followed_path(const struct context *context)
{
	switch (context_syscall(context)) {
#ifdef SYS_open
	case SYS_open:
	case SYS_stat:
		return 0;
#endif
	case SYS_openat:
		return context_argument(context, 2) & O_NOFOLLOW ? -1 : 1;
	case SYS_newfstatat:
		return context_argument(context, 3) & AT_SYMLINK_NOFOLLOW ? -1 : 1;
	case SYS_statx:
		return context_argument(context, 2) & AT_SYMLINK_NOFOLLOW ? -1 : 1;
	default:
		return -1;
	}
}

/* Return: which argument is the path of a link to read, or -1. */
static int link_path(const struct context *context)
{
#ifdef SYS_readlink
	if (context_syscall(context) == SYS_readlink)
		return 0;
#endif
	return context_syscall(context) == SYS_readlinkat ? 1 : -1;
}

enum syscall_outcome syscall_own_path(struct thread *thread)
{
	const struct context *context = &thread->context;
	int link = link_path(context), index = link < 0 ? followed_path(context) : link;
	const char *path = index < 0 ? NULL : (const char *)context_argument(context, index);
	uint64_t arguments[5];

	if (!path || !user_string_readable(path, PATH_MAX) || !names_own_executable(path))
		return SYSCALL_UNHANDLED;
	if (link >= 0)
		return syscall_done(thread, read_own_link(context, link + 1));
	for (int i = 0; i < 5; i++)
		arguments[i] =
			i == index ? (uintptr_t)process.executable : context_argument(context, i);
	return syscall_done(thread, sys(context_syscall(context), arguments[0], arguments[1],
					arguments[2], arguments[3], arguments[4]));
}

static void name_by_descriptor(char *name, const char *folder, int fd, const char *rest)
{
	name = text_append_number(text_append(name, folder), fd);
	if (*rest)
		text_append(text_append(name, "/"), rest);
}

/* A path through a descriptor would not survive the exec, so the launcher is given its own. */
static void follow_through_descriptor(struct thread *thread, struct exec_call call, int folder)
{
	char path[32 + TEXT_NUMBER_SIZE];
	char name[PATH_MAX + sizeof(path)];

	if (folder != AT_FDCWD && call.name[0] != '/') {
		name_by_descriptor(name, "/dev/fd/", folder, call.name);
		call.name = name;
	}
	call.fd = (int)sys(SYS_openat, AT_FDCWD, call.name, O_PATH);
	name_by_descriptor(path, "/proc/self/fd/", call.fd, "");
	call.path = path;
	exec_follow(process.ledger, thread, &call);
	sys(SYS_close, call.fd);
}

/* If this returns, the call goes to the kernel as it is, and the dispatcher sees it fail. */
static void follow(struct thread *thread, int folder, int first)
{
	const struct context *context = &thread->context;
	const char *path = (const char *)context_argument(context, first);

	if (!user_string_readable(path, PATH_MAX))
		return;
	if (thread->traced) {
		text_copy(thread->program, text_basename(path), sizeof(thread->program));
		thread->escape = ESCAPE_TRACED;
		return;
	}
	signals_block(thread);
	struct exec_call call = { .path = names_own_executable(path) ? process.executable : path,
				  .name = path,
				  .argv = (char **)context_argument(context, first + 1),
				  .envp = (char **)context_argument(context, first + 2),
				  .fd = -1,
				  .unblock = thread->deferred,
				  .scratch = &thread->stack->scratch,
				  .scratch_size = &thread->stack->scratch_size };

	if ((folder != AT_FDCWD && path[0] != '/') || text_after(call.path, "/proc/") ||
	    text_after(call.path, "/dev/fd/"))
		follow_through_descriptor(thread, call, folder);
	else
		exec_follow(process.ledger, thread, &call);
}

enum syscall_outcome syscall_exec(struct thread *thread)
{
	const struct context *context = &thread->context;

	if (context_syscall(context) == SYS_execve)
		follow(thread, AT_FDCWD, 0);
	else if (context_syscall(context) == SYS_execveat)
		follow(thread, (int)context_argument(context, 0), 1);
	else if (context_syscall(context) == SYS_ptrace)
		thread->traced |= context_argument(context, 0) == PTRACE_TRACEME;
	else if (context_syscall(context) == SYS_kill &&
		 (int)context_argument(context, 1) == SIGKILL)
		ledger_note_kill(process.ledger, (int)context_argument(context, 0), process.space);
	return SYSCALL_UNHANDLED;
}
