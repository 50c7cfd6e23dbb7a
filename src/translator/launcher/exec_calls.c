/* The program's execs, and what it does to the other processes of the run. */
#include "translator/engine/exec.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/text.h"
#include "translator/launcher/exe_link.h"
#include "translator/launcher/process.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>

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

	call.fd = (int)(*call.path ? sys(SYS_openat, folder, call.path, O_PATH)
				   : sys(SYS_fcntl, folder, F_DUPFD, 0));
	if (folder != AT_FDCWD && call.name[0] != '/') {
		name_by_descriptor(name, "/dev/fd/", folder, call.name);
		call.name = name;
	}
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
	struct exe_link link;

	if (!user_string_readable(path, PATH_MAX))
		return;
	if (thread->traced) {
		text_copy(thread->program, text_basename(path), sizeof(thread->program));
		thread->escape = ESCAPE_TRACED;
		return;
	}
	signals_block(thread);
	struct exec_call call = { .path = path,
				  .name = path,
				  .argv = (char **)context_argument(context, first + 1),
				  .envp = (char **)context_argument(context, first + 2),
				  .fd = -1,
				  .unblock = thread->deferred,
				  .scratch = &thread->stack->scratch,
				  .scratch_size = &thread->stack->scratch_size,
				  .filter = thread->stack->filter };

	if (exe_link_read(&link, folder, path)) {
		exe_link_follow(&link, folder);
		call.path = link.path;
	}
	if (call.path != path || (folder != AT_FDCWD && path[0] != '/') ||
	    text_after(call.path, "/proc/") || text_after(call.path, "/dev/fd/"))
		follow_through_descriptor(thread, call, folder);
	else
		exec_follow(process.ledger, thread, &call);
	if (link.fd >= 0)
		sys(SYS_close, link.fd);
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
