/* The program's execs, and what it does to the other processes of the run. */
#include "translator/engine/exec.h"
#include "translator/engine/limits.h"
#include "translator/engine/sandbox.h"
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

static void try_launcher(struct thread *thread, int folder, struct exec_call call)
{
	bool by_descriptor = call.path != call.name ||
			     (folder != AT_FDCWD && call.path[0] != '/') ||
			     text_after(call.path, "/proc/") || text_after(call.path, "/dev/fd/");

	if (thread->run.traced) {
		text_copy(thread->run.program, text_basename(call.name),
			  sizeof(thread->run.program));
		thread->escape = ESCAPE_TRACED;
		limits_restore();
		return;
	}
	signals_block(thread);
	call.unblock = thread->deferred;
	if (by_descriptor && sandbox_allows(NEED_EXEC))
		follow_through_descriptor(thread, call, folder);
	else
		exec_follow(process.ledger, thread, &call);
}

/* The program's own call would run the launcher, which is what the kernel takes the link for. */
static long exec_natively(struct thread *thread, int folder, const struct exec_call *call)
{
	uint64_t blocked = thread->deferred;

	thread->deferred = 0;
	sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &blocked, NULL, sizeof(blocked));
	if (context_syscall(&thread->context) == SYS_execve)
		return sys_unchecked(SYS_execve, call->path, call->argv, call->envp);
	return sys_unchecked(SYS_execveat, folder, call->path, call->argv, call->envp,
			     context_argument(&thread->context, 4));
}

/* If the launcher is not run, the call goes to the kernel, and the dispatcher sees it fail. */
static enum syscall_outcome follow(struct thread *thread, int folder, int first)
{
	const struct context *context = &thread->context;
	struct exec_call call = { .path = (const char *)context_argument(context, first),
				  .name = (const char *)context_argument(context, first),
				  .argv = (char **)context_argument(context, first + 1),
				  .envp = (char **)context_argument(context, first + 2),
				  .fd = -1,
				  .scratch = &thread->stack->scratch,
				  .scratch_size = &thread->stack->scratch_size,
				  .filter = thread->stack->filter };
	struct exe_link link;

	if (!user_string_readable(call.path, PATH_MAX))
		return SYSCALL_UNHANDLED;
	if (exe_link_read(&link, folder, call.path)) {
		exe_link_follow(&link, folder);
		call.path = link.path;
	}
	try_launcher(thread, folder, call);
	if (call.path == call.name)
		return SYSCALL_UNHANDLED;
	long result = exec_natively(thread, folder, &call);

	if (link.fd >= 0)
		sys(SYS_close, link.fd);
	return syscall_done(thread, result);
}

enum syscall_outcome syscall_exec(struct thread *thread)
{
	const struct context *context = &thread->context;

	if (context_syscall(context) == SYS_execve)
		return follow(thread, AT_FDCWD, 0);
	if (context_syscall(context) == SYS_execveat)
		return follow(thread, (int)context_argument(context, 0), 1);
	if (context_syscall(context) == SYS_ptrace)
		thread->run.traced |= context_argument(context, 0) == PTRACE_TRACEME;
	else if (context_syscall(context) == SYS_kill &&
		 (int)context_argument(context, 1) == SIGKILL)
		ledger_note_kill(process.ledger, (int)context_argument(context, 0), process.space);
	return SYSCALL_UNHANDLED;
}
