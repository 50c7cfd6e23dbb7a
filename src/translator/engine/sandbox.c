#include "translator/engine/sandbox.h"

#include "translator/engine/isa.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/text.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/prctl.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SYSCALL_USER_DISPATCH 59

/* Stand-ins for arguments that are known only at run time. The kernel accepts none of them. */
#define POINTER 0xfff0123456789000
#define OWN_PID (POINTER + 1)
#define OWN_TID (POINTER + 2)
#define ID 0x7ffffff0 /* a descriptor, a segment or a process */
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define FILE_FLAGS (MAP_PRIVATE | MAP_FIXED | MAP_DENYWRITE)

static const struct needed_call {
	enum need need;
	int number;
	uint64_t arguments[4];
} needed_calls[] = {
	{ NEED_RUNNING, SYS_rt_sigprocmask, { SIG_BLOCK, POINTER, POINTER, 8 } },
	{ NEED_RUNNING, SYS_rt_sigprocmask, { SIG_UNBLOCK, POINTER, 0, 8 } },
	{ NEED_RUNNING, SYS_rt_sigprocmask, { -1, POINTER, 0, 8 } },
	{ NEED_RUNNING, SYS_rt_sigreturn, { 0 } },
	{ NEED_RUNNING, SYS_getpid, { 0 } },
	{ NEED_RUNNING, SYS_gettid, { 0 } },

	{ NEED_HANDLERS, SYS_rt_sigaction, { SIGUSR1, POINTER, POINTER, 8 } },
	{ NEED_HANDLERS, SYS_rt_tgsigqueueinfo, { OWN_PID, OWN_TID, SIGUSR1, POINTER } },
	{ NEED_HANDLERS, SYS_rt_sigtimedwait, { POINTER, POINTER, POINTER, 8 } },

	{ NEED_LAUNCHER, SYS_execve, { POINTER, POINTER, POINTER } },
	{ NEED_LAUNCHER, SYS_getuid, { 0 } },
	{ NEED_LAUNCHER, SYS_geteuid, { 0 } },
	{ NEED_LAUNCHER, SYS_getgid, { 0 } },
	{ NEED_LAUNCHER, SYS_getegid, { 0 } },
	{ NEED_LAUNCHER, SYS_shmctl, { ID, IPC_STAT, POINTER } },
	{ NEED_LAUNCHER, SYS_shmat, { ID } },
	{ NEED_LAUNCHER, SYS_faccessat, { AT_FDCWD, POINTER, X_OK } },
	{ NEED_LAUNCHER, SYS_openat, { AT_FDCWD, POINTER, O_RDONLY | O_CLOEXEC } },
	{ NEED_LAUNCHER, SYS_newfstatat, { ID, POINTER, POINTER, AT_EMPTY_PATH } },
	{ NEED_LAUNCHER, SYS_read, { ID, POINTER, 832 } },
	{ NEED_LAUNCHER, SYS_pread64, { ID, POINTER, 832 } },
	{ NEED_LAUNCHER, SYS_close, { ID } },
	{ NEED_LAUNCHER, SYS_mmap, { POINTER, 4096, READ_WRITE, RESERVATION } },
	{ NEED_LAUNCHER, SYS_mmap, { POINTER, 4096, READ_WRITE, FILE_FLAGS } },
	{ NEED_LAUNCHER, SYS_mmap, { POINTER, 4096, PROT_READ | PROT_EXEC, FILE_FLAGS } },
	{ NEED_LAUNCHER, SYS_mprotect, { POINTER, 4096, PROT_READ } },

	{ NEED_START, SYS_fstat, { ID, POINTER } },
	{ NEED_START, SYS_readlinkat, { AT_FDCWD, POINTER, POINTER, 4096 } },
	{ NEED_START, SYS_brk, { 0 } },
	{ NEED_START, SYS_madvise, { POINTER, 4096, MADV_DONTDUMP } },
	{ NEED_START, SYS_munmap, { POINTER, 4096 } },
	{ NEED_START, SYS_set_tid_address, { POINTER } },
	{ NEED_START, SYS_set_robust_list, { POINTER, 24 } },
	{ NEED_START, SYS_prlimit64, { 0, RLIMIT_STACK, 0, POINTER } },
	{ NEED_START, SYS_getrandom, { POINTER, 8, 1 } },
#ifdef __x86_64__
	{ NEED_START, SYS_access, { POINTER, R_OK } },
	{ NEED_START, SYS_arch_prctl, { 0x1002 /* ARCH_SET_FS */, POINTER } },
#else
	{ NEED_START, SYS_uname, { POINTER } },
#endif

	{ NEED_TURNS, SYS_futex, { POINTER, FUTEX_WAKE, 1 } },
	{ NEED_TURNS, SYS_futex, { POINTER, FUTEX_WAIT, 0, POINTER } },
	{ NEED_TURNS, SYS_clock_gettime, { CLOCK_MONOTONIC, POINTER } },
	{ NEED_TURNS, SYS_nanosleep, { POINTER } },
	{ NEED_TURNS, SYS_fstat, { ID, POINTER } },
	{ NEED_TURNS, SYS_fcntl, { ID, F_GETFL } },
	{ NEED_TURNS, SYS_fcntl, { ID, F_SETFL, O_NONBLOCK } },
	{ NEED_TURNS, SYS_getsockopt, { ID, SOL_SOCKET, SO_RCVTIMEO, POINTER } },
	{ NEED_TURNS, SYS_ppoll, { POINTER, 1, POINTER } },
	{ NEED_TURNS, SYS_pselect6, { 1, POINTER } },
	{ NEED_TURNS, SYS_epoll_pwait, { ID, POINTER, 1 } },
	{ NEED_TURNS, SYS_waitid, { P_PID, ID, POINTER, WEXITED | WNOHANG } },
	{ NEED_TURNS, SYS_timerfd_gettime, { ID, POINTER } },
	{ NEED_TURNS, SYS_timerfd_settime, { ID, 0, POINTER } },
	{ NEED_TURNS, SYS_rt_sigpending, { POINTER, 8 } },
	{ NEED_TURNS, SYS_rt_sigqueueinfo, { OWN_PID, SIGALRM, POINTER } },
	{ NEED_TURNS, SYS_rt_tgsigqueueinfo, { OWN_PID, OWN_TID, SIGALRM, POINTER } },

	{ NEED_OPTIONAL, SYS_ioctl, { ID, TCGETS, POINTER } },
	{ NEED_OPTIONAL, SYS_sched_getscheduler, { ID } },
	{ NEED_OPTIONAL, SYS_sigaltstack, { POINTER } },
	{ NEED_OPTIONAL, SYS_lseek, { ID } },
	{ NEED_OPTIONAL, SYS_sched_yield, { 0 } },
	{ NEED_OPTIONAL, SYS_tgkill, { OWN_PID, OWN_TID, 0 } },
	{ NEED_OPTIONAL, SYS_kill, { OWN_PID, 0 } },
	{ NEED_OPTIONAL, SYS_getppid, { 0 } },
	{ NEED_OPTIONAL, SYS_getpgid, { 0 } },
	{ NEED_OPTIONAL, SYS_mremap, { POINTER, 4096, 8192 } },
	{ NEED_OPTIONAL, SYS_mlock2, { POINTER, 0 } },
	{ NEED_OPTIONAL, SYS_munlock, { POINTER, 0 } },
	{ NEED_OPTIONAL, SYS_munlockall, { 0 } },
	{ NEED_OPTIONAL, SYS_memfd_create, { POINTER, MFD_CLOEXEC } },
	{ NEED_OPTIONAL, SYS_ftruncate, { ID } },
	{ NEED_OPTIONAL, SYS_pwrite64, { ID, POINTER } },
	{ NEED_OPTIONAL, SYS_fstatfs, { ID, POINTER } },
	{ NEED_OPTIONAL, SYS_personality, { 0xffffffff } },
	{ NEED_OPTIONAL, SYS_fgetxattr, { ID, POINTER } },
};

_Static_assert(ARRAY_SIZE(needed_calls) < MOST_SANDBOX_CALLS, "a trial has room for each call");

/* Whether @call would be allowed once @added, which may be NULL, has been installed too. */
static bool allows_call(const struct filter *added, const struct seccomp_data *call)
{
	return filter_allows(added, call) && filters_all_allow(call);
}

unsigned sandbox_call(size_t index, struct seccomp_data *call)
{
	if (index >= ARRAY_SIZE(needed_calls))
		return 0;
	const struct needed_call *needed = &needed_calls[index];

	*call = (struct seccomp_data){ .nr = needed->number };
	for (size_t i = 0; i < ARRAY_SIZE(needed->arguments); i++) {
		uint64_t value = needed->arguments[i];

		if (value == OWN_PID || value == OWN_TID)
			value = sys(value == OWN_PID ? SYS_getpid : SYS_gettid);
		call->args[i] = value;
	}
	return needed->need;
}

static bool allows(const struct filter *added, unsigned needs)
{
	struct seccomp_data needed;

	if (!added && !LOAD(all_filters))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(needed_calls); i++)
		if (needed_calls[i].need & needs && sandbox_call(i, &needed) &&
		    !allows_call(added, &needed))
			return false;
	for (const struct seccomp_data *call = isa_needed_calls(); call->nr; call++)
		if (!allows_call(added, call))
			return false;
	return true;
}

bool sandbox_allows(unsigned needs)
{
	return allows(NULL, needs);
}

/* A region's handlers run natively, so it holds no signal back. */
static unsigned needs_of(const struct thread *thread)
{
	return NEED_RUNNING |
	       (!engine.regions && signals_any_handled(thread->signal.actions) ? NEED_HANDLERS : 0);
}

bool sandbox_allows_thread(const struct thread *thread)
{
	return sandbox_allows(needs_of(thread));
}

bool sandbox_stops_call(struct thread *thread)
{
	const struct filter *filter = LOAD(thread->stack->filter);

	if (!filter)
		return false;
	struct seccomp_data call = { .nr = (int)context_syscall(&thread->context) };

	for (int i = 0; i < (int)ARRAY_SIZE(call.args); i++)
		call.args[i] = context_argument(&thread->context, i);
	return filters_stop(filter, &call);
}

/* The engine's last calls come before @filter, which the program then installs for itself. */
static NORETURN void leave_before(struct thread *thread, struct filter *filter)
{
	engine_give_up(thread, ESCAPE_FILTER);
	if (filter)
		filter_obey(filter);
	syscall_leave(thread, ESCAPE_FILTER);
}

/* The lock keeps other threads from a call that they found to be allowed a moment ago. */
static long install(struct thread *thread, struct filter *filter, unsigned flags)
{
	lock_take(&engine.lock);
	filter->outer = thread->stack->filter;
	filter_obey(filter);
	long result = syscall_make(&thread->context);

	if (result < 0 || (result > 0 && !(flags & SECCOMP_FILTER_FLAG_NEW_LISTENER)))
		STORE(all_filters, filter->next);
	else
		for (struct stack *stack = all_stacks; stack; stack = stack->next)
			if (stack == thread->stack || flags & SECCOMP_FILTER_FLAG_TSYNC)
				STORE(stack->filter, filter);
	lock_release(&engine.lock);
	return result;
}

enum request {
	ASKS_NOTHING,
	ASKS_FILTER,
	ASKS_STRICT_MODE,
	ASKS_DISPATCH,
};

static const struct sock_fprog *program_of(const struct context *context)
{
	return (const struct sock_fprog *)context_argument(context, 2);
}

static bool is_sound(const struct sock_fprog *program)
{
	return user_readable(program, sizeof(*program)) && program->len &&
	       program->len <= BPF_MAXINSNS &&
	       user_readable(program->filter, program->len * sizeof(*program->filter));
}

/* Libraries make unsound calls to learn what the kernel offers, and it refuses them. */
static enum request request_of(const struct context *context)
{
	bool by_prctl = context_syscall(context) == SYS_prctl;
	unsigned first = context_argument(context, 0);
	uint64_t second = context_argument(context, 1);

	if (by_prctl && first == SYSCALL_USER_DISPATCH && second)
		return ASKS_DISPATCH;
	if (by_prctl ? first != PR_SET_SECCOMP : context_syscall(context) != SYS_seccomp)
		return ASKS_NOTHING;
	if (by_prctl ? second == SECCOMP_MODE_FILTER : first == SECCOMP_SET_MODE_FILTER)
		return is_sound(program_of(context)) ? ASKS_FILTER : ASKS_NOTHING;
	if (by_prctl
		    ? second == SECCOMP_MODE_STRICT
		    : first == SECCOMP_SET_MODE_STRICT && !(unsigned)second && !program_of(context))
		return ASKS_STRICT_MODE;
	return ASKS_NOTHING;
}

static struct filter *copy_of(const struct sock_fprog *program)
{
	struct filter *filter = filter_create(program->len);

	if (filter)
		bytes_copy(filter->code, program->filter, filter->length * sizeof(*filter->code));
	return filter;
}

bool sandbox_will_allow(const struct context *context, unsigned needs)
{
	enum request request = request_of(context);

	if (request != ASKS_FILTER)
		return request == ASKS_NOTHING;
	struct filter *filter = copy_of(program_of(context));
	bool allowed = filter && allows(filter, needs);

	memory_free(filter, filter ? filter_size(filter->length) : 0);
	return allowed;
}

enum syscall_outcome syscall_sandbox(struct thread *thread)
{
	const struct context *context = &thread->context;
	unsigned flags = context_syscall(context) == SYS_seccomp ? context_argument(context, 1) : 0;
	enum request request = request_of(context);

	if (request == ASKS_NOTHING)
		return SYSCALL_UNHANDLED;
	/* Dispatch sorts calls by their address. Strict mode is as a filter that allows nothing. */
	if (request != ASKS_FILTER)
		leave_before(thread, request == ASKS_STRICT_MODE ? filter_create(0) : NULL);
	struct filter *filter = copy_of(program_of(context));

	if (!filter || filter_reads_address(filter) || !allows(filter, needs_of(thread)))
		leave_before(thread, filter);
	return syscall_done(thread, install(thread, filter, flags));
}
