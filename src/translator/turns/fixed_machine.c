/* The machine of a stable run, as system calls describe it. The real affinity is left alone. */
#include "translator/turns/fixed_machine.h"
#include "translator/turns/turn.h"

#include <sys/sysinfo.h>

/* A thread that takes no turns has nowhere to keep a mask, and so has every CPU. */
static struct task *task_named(const struct thread *thread, int tid)
{
	return tid && thread->run.task ? task_of_thread(schedule, tid) : thread->run.task;
}

static bool exists(int tid)
{
	return !tid || (tid > 0 && sys(SYS_sched_getscheduler, tid) != -ESRCH);
}

static long get_affinity(struct thread *thread)
{
	const struct task *task = task_named(thread, (int)argument(thread, 0));
	uint64_t *mask = (uint64_t *)argument(thread, 2);
	unsigned size = argument(thread, 1);

	if (!size || size % sizeof(*mask))
		return -EINVAL;
	if (!task && !exists((int)argument(thread, 0)))
		return -ESRCH;
	/* The kernel writes there first, to find out whether it can be written. */
	if (!mask || sys(SYS_rt_sigprocmask, 0, NULL, mask, sizeof(*mask)))
		return -EFAULT;
	*mask = task ? task->cpus : MACHINE_CPU_MASK;
	return sizeof(*mask);
}

static long set_affinity(struct thread *thread)
{
	struct task *task = task_named(thread, (int)argument(thread, 0));
	const uint8_t *mask = (const uint8_t *)argument(thread, 2);

	if ((unsigned)argument(thread, 1) && !user_readable(mask, 1))
		return -EFAULT;
	if (!task && !exists((int)argument(thread, 0)))
		return -ESRCH;
	if (!(unsigned)argument(thread, 1) || !(*mask & MACHINE_CPU_MASK))
		return -EINVAL;
	if (task)
		task->cpus = *mask & MACHINE_CPU_MASK;
	return 0;
}

unsigned machine_cpus_of(const struct thread *thread)
{
	return thread->run.task ? thread->run.task->cpus : MACHINE_CPU_MASK;
}

unsigned turns_cpu_of(const struct thread *thread)
{
	return __builtin_ctz(machine_cpus_of(thread));
}

static long get_cpu(struct thread *thread)
{
	unsigned *cpu = (unsigned *)argument(thread, 0), *node = (unsigned *)argument(thread, 1);
	long result = syscall_make(&thread->context);

	if (result == 0 && cpu)
		*cpu = turns_cpu_of(thread);
	if (result == 0 && node)
		*node = 0;
	return result;
}

static long describe_system(struct thread *thread)
{
	long result = syscall_make(&thread->context);

	if (result == 0)
		*(struct sysinfo *)argument(thread, 0) = (struct sysinfo){
			.uptime = (long)((schedule->first_uptime + time_now(schedule)) / SECOND),
			.totalram = MACHINE_MEMORY,
			.freeram = MACHINE_FREE_MEMORY,
			.procs = 1,
			.mem_unit = 1
		};
	return result;
}

enum syscall_outcome syscall_machine(struct thread *thread)
{
	long (*answer)(struct thread * thread);

	switch (context_syscall(&thread->context)) {
	case SYS_sched_getaffinity:
		answer = get_affinity;
		break;
	case SYS_sched_setaffinity:
		answer = set_affinity;
		break;
	case SYS_getcpu:
		answer = get_cpu;
		break;
	case SYS_sysinfo:
		answer = describe_system;
		break;
#ifdef SYS_open
	case SYS_open:
		return machine_open(thread, 0);
#endif
	case SYS_openat:
		return machine_open(thread, 1);
	default:
		return SYSCALL_UNHANDLED;
	}
	/* glibc's qsort() asks for the size of memory, but does the same on any machine of today.
	 */
	if (answer != describe_system)
		ledger_note_seen(run_ledger, STEADY_SAW_MACHINE);
	return syscall_done(thread, answer(thread));
}
