/* Which system calls the scheduler carries out, and which can end another task's wait. */
#include "translator/engine/recover.h"
#include "translator/engine/sandbox.h"
#include "translator/turns/fixed_machine.h"
#include "translator/turns/turn.h"

#include <fcntl.h>
#include <unistd.h>

/* A system call takes as long as this many instructions, so that a loop of them lets time pass. */
#define CALL_WORK 2000

static long call_close(struct thread *thread)
{
	timers_close_descriptor(thread, (int)argument(thread, 0));
	return ASK_KERNEL;
}

/* These futex calls need the waiters to be the kernel's. */
static long call_released(struct thread *thread)
{
	turn_release(thread);
	return ASK_KERNEL;
}

/* A call with no entry goes to the kernel. If it blocks, the watchdog lets the others go on. */
static const struct {
	long (*carry_out)(struct thread *thread);
	bool quiet; /* it cannot make a descriptor ready or free a lock */
} calls[] = {
	[SYS_read] = { call_stream, false },
	[SYS_readv] = { call_stream, false },
	[SYS_write] = { call_stream, false },
	[SYS_writev] = { call_stream, false },
	[SYS_recvfrom] = { call_stream, false },
	[SYS_recvmsg] = { call_stream, false },
	[SYS_sendto] = { call_stream, false },
	[SYS_sendmsg] = { call_stream, false },
	[SYS_accept] = { call_stream, false },
	[SYS_accept4] = { call_stream, false },
	[SYS_connect] = { call_socket, false },
	[SYS_bind] = { call_socket, false },
	[SYS_socketpair] = { call_socket, false },
	[SYS_sendfile] = { call_stream, false },
	[SYS_splice] = { call_stream, false },
	[SYS_tee] = { call_stream, false },
	[SYS_close] = { call_close, false },

	[SYS_futex] = { call_futex, true },
	[SYS_futex_waitv] = { call_released, false },
	[SYS_futex_wake... SYS_futex_requeue] = { call_released, false },
	[SYS_ppoll] = { call_poll, true },
	[SYS_pselect6] = { call_select, true },
	[SYS_epoll_pwait] = { call_epoll, true },
	[SYS_epoll_pwait2] = { call_epoll, true },
	[SYS_rt_sigsuspend] = { call_signal_wait, true },
	[SYS_rt_sigtimedwait] = { call_signal_wait, true },
	[SYS_wait4] = { call_child_wait, false },
	[SYS_waitid] = { call_child_wait, false },
	[SYS_flock] = { call_lock_or_message, false },
	[SYS_msgsnd] = { call_lock_or_message, false },
	[SYS_msgrcv] = { call_lock_or_message, false },
	[SYS_mq_timedsend] = { call_lock_or_message, false },
	[SYS_mq_timedreceive] = { call_lock_or_message, false },

	[SYS_clock_gettime] = { call_clock, true },
	[SYS_clock_getres] = { call_clock, true },
	[SYS_gettimeofday] = { call_clock, true },
	[SYS_getrusage] = { call_clock, true },
	[SYS_times] = { call_clock, true },
	[SYS_nanosleep] = { call_sleep, true },
	[SYS_clock_nanosleep] = { call_sleep, true },
	[SYS_getitimer] = { call_timer, true },
	[SYS_setitimer] = { call_timer, true },
	[SYS_timer_create] = { call_timer, true },
	[SYS_timer_delete] = { call_timer, true },
	[SYS_timer_gettime] = { call_timer, true },
	[SYS_timer_settime] = { call_timer, true },
	[SYS_timerfd_gettime] = { call_timer, true },
	[SYS_timerfd_settime] = { call_timer, true },

	[SYS_clone] = { call_clone, true },
	[SYS_clone3] = { call_clone, true },
	[SYS_kill] = { call_kill, false },
	[SYS_tkill] = { call_kill, false },
	[SYS_tgkill] = { call_kill, false },
	[SYS_rt_sigqueueinfo] = { call_kill, false },
	[SYS_rt_tgsigqueueinfo] = { call_kill, false },
	[SYS_pidfd_send_signal] = { call_kill, false },

#ifdef SYS_fork /* Newer architectures have none of these. */
	[SYS_poll] = { call_poll, true },
	[SYS_select] = { call_select, true },
	[SYS_epoll_wait] = { call_epoll, true },
	[SYS_pause] = { call_signal_wait, true },
	[SYS_time] = { call_clock, true },
	[SYS_alarm] = { call_timer, true },
	[SYS_fork] = { call_clone, true },
	[SYS_vfork] = { call_clone, true },
#endif

	/* Common calls that would otherwise have every waiting task try again. */
	[SYS_mmap] = { .quiet = true },
	[SYS_munmap] = { .quiet = true },
	[SYS_mprotect] = { .quiet = true },
	[SYS_madvise] = { .quiet = true },
	[SYS_brk] = { .quiet = true },
	[SYS_rt_sigprocmask] = { .quiet = true },
	[SYS_rt_sigaction] = { .quiet = true },
	[SYS_rt_sigreturn] = { .quiet = true },
	[SYS_getpid] = { .quiet = true },
	[SYS_gettid] = { .quiet = true },
	[SYS_newfstatat] = { .quiet = true },
	[SYS_statx] = { .quiet = true },
};

/* The filters that a process starts with are judged once, and others before they are installed. */
static bool sandbox_keeps_turns(const struct thread *thread)
{
	static int judged_pid;

	if (judged_pid != thread->run.task->pid && !sandbox_allows(NEED_TURNS))
		return false;
	judged_pid = thread->run.task->pid;
	return sandbox_will_allow(&thread->context, NEED_TURNS);
}

static long carry_out(struct thread *thread, size_t number)
{
	bool listed = number < ARRAY_SIZE(calls);
	bool asks_id = number == SYS_getpid || number == SYS_gettid || number == SYS_getppid;
	unsigned events = listed && calls[number].quiet ? 0 : EVENT_CALL;

	/* A seccomp filter may take away what the scheduler needs. */
	if (!sandbox_keeps_turns(thread))
		return call_released(thread);
	/* A thread that only signals itself or its process does nothing else with the numbers. */
	if (thread->run.task->asked_id && !asks_id &&
	    !(listed && calls[number].carry_out == call_kill))
		ledger_note_unfixed(run_ledger, STEADY_SAW_PROCESS_ID);
	thread->run.task->asked_id = asks_id;
	thread->run.task->writes_outside = false;
	schedule->events |= events;
	if (!listed || !calls[number].carry_out)
		return ASK_KERNEL;
	long result = calls[number].carry_out(thread);

	if (thread->run.task)
		schedule->events |= events;
	return result;
}

enum syscall_outcome turns_syscall(struct thread *thread)
{
	size_t number = context_syscall(&thread->context);

	if (number == SYS_sched_yield)
		return turns_pause(thread) ? syscall_done(thread, 0) : SYSCALL_UNHANDLED;
	if (!turn_enter(thread) || !turn_charge(thread, CALL_WORK))
		return SYSCALL_UNHANDLED;
	long result = carry_out(thread, number);

	turn_leave(thread);
	if (result == CALL_AGAIN) {
		recover_before_syscall(thread);
		engine_resume(thread);
	}
	return result == ASK_KERNEL ? SYSCALL_UNHANDLED : syscall_done(thread, result);
}

/* Most execs that the launcher does not follow are tries along the PATH, which fail. */
static void leave_if_executable(struct thread *thread, int folder, uintptr_t path)
{
	bool by_descriptor = folder != AT_FDCWD && argument(thread, 4) & AT_EMPTY_PATH;

	if (thread->escape && (by_descriptor || sys(SYS_faccessat, folder, path, X_OK) == 0) &&
	    turn_enter(thread))
		turn_release(thread);
}

enum syscall_outcome turns_syscall_last(struct thread *thread)
{
	if (schedule && syscall_machine(thread))
		return SYSCALL_DONE;
	if (!thread->run.task)
		return SYSCALL_UNHANDLED;
	switch (context_syscall(&thread->context)) {
#ifdef SYS_stat
	case SYS_stat:
	case SYS_lstat:
#endif
	case SYS_newfstatat:
	case SYS_statx:
		return syscall_file_time(thread);
	case SYS_execve:
		leave_if_executable(thread, AT_FDCWD, argument(thread, 0));
		break;
	case SYS_execveat:
		leave_if_executable(thread, (int)argument(thread, 0), argument(thread, 1));
		break;
	}
	return SYSCALL_UNHANDLED;
}
