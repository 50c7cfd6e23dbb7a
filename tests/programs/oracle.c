/*
 * oracle [--call] PROGRAM...: count by single-stepping, with no code in common with the translator,
 * and print a line "EVENT VALUE counted" for each event. It follows threads and children.
 * With --call it counts one call, of the function whose address the program queues with SIGRTMAX.
 */
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "check.h"

struct counts {
	unsigned long instructions, branches, conditional_branches, calls, syscalls, rep_iterations;
};

#include "step.h"

struct task {
	pid_t tid;
	struct step step; /* the instruction that it is about to run */
};

static struct task tasks[64];
static struct counts counts;

/* Return: the task, with @is_new set if this is its first stop. */
static struct task *find_task(pid_t tid, bool *is_new)
{
	struct task *task = tasks;

	while (task->tid && task->tid != tid)
		CHECK(++task < tasks + sizeof(tasks) / sizeof(*tasks));
	*is_new = !task->tid;
	task->tid = tid;
	return task;
}

static siginfo_t stop_reason(pid_t tid)
{
	siginfo_t info;

	CHECK(ptrace(PTRACE_GETSIGINFO, tid, NULL, &info) == 0);
	return info;
}

/* Account for a stop. Return: the signal to pass on. */
static long stopped(struct task *task, int status)
{
	if (status >> 16)
		return 0; /* fork, clone or exec: the system call has yet to end */
	if (WSTOPSIG(status) != SIGTRAP)
		return WSTOPSIG(status);
	/* The entry to a signal handler is also a stop, but no instruction has run. */
	if (stop_reason(task->tid).si_code != TRAP_UNK)
		step_count(task->tid, &task->step, &counts);
	task->step = step_decode(task->tid);
	return 0;
}

static int count_command(pid_t command)
{
	int status, result = 1;

	ptrace(PTRACE_SETOPTIONS, command, NULL,
	       PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
		       PTRACE_O_EXITKILL);
	tasks[0] = (struct task){ command, step_decode(command) };
	ptrace(PTRACE_SINGLESTEP, command, NULL, 0L);
	for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
		bool is_new;
		struct task *task = find_task(tid, &is_new);

		if (WIFSTOPPED(status)) {
			if (is_new)
				task->step = step_decode(tid);
			ptrace(PTRACE_SINGLESTEP, tid, NULL, is_new ? 0 : stopped(task, status));
			continue;
		}
		counts.instructions += WIFEXITED(status);
		counts.syscalls += WIFEXITED(status);
		if (tid == command)
			result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return result;
}

static void step_until(struct task *task, uintptr_t address)
{
	int status;

	for (long signal = 0; task->step.address != address; signal = stopped(task, status)) {
		ptrace(PTRACE_SINGLESTEP, task->tid, NULL, signal);
		CHECK(waitpid(task->tid, &status, 0) > 0 && WIFSTOPPED(status));
	}
}

/* Run at full speed until the program ends or queues an address. Return: its wait status. */
static int run_freely(pid_t command)
{
	int status;

	for (long signal = 0;; signal = WSTOPSIG(status)) {
		ptrace(PTRACE_CONT, command, NULL, signal);
		CHECK(waitpid(command, &status, 0) > 0);
		if (!WIFSTOPPED(status) || WSTOPSIG(status) == SIGRTMAX)
			return status;
	}
}

static int count_call(pid_t command)
{
	CHECK(WIFSTOPPED(run_freely(command)));
	struct task task = { command, step_decode(command) };

	step_until(&task, (uintptr_t)stop_reason(command).si_ptr);
	counts = (struct counts){ 0 };
	step_until(&task, step_return_address(command));
	return kill(command, SIGKILL);
}

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	bool one_call = strcmp(argv[1], "--call") == 0;
	char **arguments = argv + 1 + one_call;
	cpu_set_t here;
	int status;

	/* A step is several times faster when it wakes no other CPU. */
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	pid_t command = fork();

	if (command == 0) {
		SKIP_UNLESS(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
		CHECK(execv(arguments[0], arguments) == 0);
	}
	CHECK(waitpid(command, &status, 0) == command);
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	status = one_call ? count_call(command) : count_command(command);
	printf("instructions %lu counted\nbranches %lu counted\nconditional-branches %lu counted\n"
	       "calls %lu counted\nsyscalls %lu counted\nrep-iterations %lu counted\n",
	       counts.instructions, counts.branches, counts.conditional_branches, counts.calls,
	       counts.syscalls, counts.rep_iterations);
	return status;
}
