/* Children add to the total, however they are made and however they end. */
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "scenario.h"

SCENARIO(one_unit, .kind = HELPER)
{
	work();
}

static void fork_and_work(void)
{
	CHECK_EQUAL(wait_for(start_child(work)), 0);
	work();
}

/* The work before the fork must not be counted again in the child. */
SCENARIO(fork_counts_children_and_theirs, .own = 2, .elsewhere = 2)
{
	work();
	pid_t child = start_child(fork_and_work);
	work();
	CHECK_EQUAL(wait_for(child), 0);
}

static void do_nothing(void)
{
}

SCENARIO(fork_200_times, .own = 1)
{
	for (int i = 0; i < 200; i++)
		CHECK_EQUAL(wait_for(start_child(do_nothing)), 0);
	work();
	CHECK(wait(NULL) == -1 && errno == ECHILD);
}

/* NOLINTBEGIN(clang-analyzer-*fork): what a child of vfork can get away with is the subject */
SCENARIO(vfork_shares_memory_and_waits, .own = 1, .elsewhere = 1)
{
	static volatile int written;
	pid_t child = vfork();

	if (child == 0) {
		work();
		written = 1;
		_exit(5);
	}
	CHECK_EQUAL(written, 1);
	CHECK_EQUAL(wait_for(child), 5);
	work();
}

static volatile int signals_seen;

static void note_signal(int signal, siginfo_t *info, void *context)
{
	signals_seen++;
}

SCENARIO(vfork_child_has_its_own_handlers, .own = 1, .elsewhere = 1)
{
	handle(SIGUSR1, note_signal, 0);
	pid_t child = vfork();

	if (child == 0) {
		signal(SIGUSR1, SIG_DFL);
		execl(program_path, "child", "one_unit", NULL);
		_exit(1);
	}
	CHECK_EQUAL(wait_for(child), 0);
	raise(SIGUSR1);
	CHECK_EQUAL(signals_seen, 1);
	work();
}
/* NOLINTEND(clang-analyzer-*fork) */

SCENARIO(clone3_makes_a_child, .own = 1, .elsewhere = 1)
{
	struct clone_args settings = { .exit_signal = SIGCHLD };
	pid_t child = (pid_t)syscall(SYS_clone3, &settings, sizeof(settings));

	SKIP_UNLESS(child >= 0 || errno != ENOSYS);
	work();
	if (child == 0)
		_exit(6);
	CHECK_EQUAL(wait_for(child), 6);
	CHECK(syscall(SYS_clone3, NULL, sizeof(settings)) == -1 && errno == EFAULT);
}

static int work_on_new_stack(void *flag)
{
	work();
	*(int *)flag = 1;
	return 7;
}

SCENARIO(clone_makes_children_on_new_stacks, .own = 2, .elsewhere = 2)
{
	char *stack = map(MIB, PROT_READ | PROT_WRITE);

	for (int shared = 0; shared < 2; shared++) {
		int flag = 0;
		pid_t child = clone(work_on_new_stack, stack + MIB, shared ? CLONE_VM : 0, &flag);

		work();
		CHECK_EQUAL(wait_for(child), 7);
		CHECK_EQUAL(flag, shared);
	}
}

SCENARIO(posix_spawn_runs_and_reports_failure, .own = 1, .elsewhere = 1)
{
	char *argv[] = { "child", "one_unit", NULL };
	pid_t child;

	CHECK_EQUAL(posix_spawn(&child, "/absent", NULL, NULL, argv, environ), ENOENT);
	CHECK_EQUAL(posix_spawn(&child, program_path, NULL, NULL, argv, environ), 0);
	CHECK_EQUAL(wait_for(child), 0);
	work();
}

SCENARIO(posix_spawn_gives_memory_back, .slack = 10)
{
	char *argv[] = { "child", NULL };
	long resident = 0, mapped = 0;
	pid_t child;

	for (int i = 0; i < 100; i++) {
		if (i == 10) {
			resident = memory_use("VmRSS");
			mapped = memory_use("VmSize");
		}
		CHECK_EQUAL(posix_spawn(&child, sibling("calls"), NULL, NULL, argv, environ), 0);
		CHECK_EQUAL(wait_for(child), 0);
	}
	CHECK_RANGE(memory_use("VmRSS"), 0, resident + MIB);
	CHECK_RANGE(memory_use("VmSize"), 0, mapped + 4 * MIB);
}

SCENARIO(system_runs_a_pipeline, .elsewhere = 2)
{
	setenv("PROGRAM", program_path, 1);
	CHECK_EQUAL(system("\"$PROGRAM\" one_unit | \"$PROGRAM\" one_unit; exit 4"), 4 << 8);
}

SCENARIO(crash_keeps_its_count, .kind = NO_REGION, .own = 1, .status = 128 + SIGSEGV)
{
	work();
	load(NULL);
}

SCENARIO(abort_keeps_its_count, .kind = NO_REGION, .own = 1, .status = 128 + SIGABRT)
{
	work();
	abort();
}

SCENARIO(sigkill_keeps_its_count, .kind = NO_REGION, .own = 1, .threads = 1,
	 .status = 128 + SIGKILL)
{
	join_thread(start_thread(work_in_thread, NULL));
	work();
	raise(SIGKILL);
}

static void work_and_stop(void)
{
	work();
	raise(SIGSTOP);
	work();
	raise(SIGSTOP);
	work();
}

SCENARIO(child_is_stopped_continued_and_killed, .elsewhere = 2)
{
	pid_t child = start_child(work_and_stop);
	int status;

	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	kill(child, SIGCONT);
	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	kill(child, SIGKILL);
	CHECK_EQUAL(wait_for(child), 128 + SIGKILL);
}

/* The launcher takes a while to start, and these die at every stage of that. */
SCENARIO(children_are_killed_as_they_start, .slack = 3)
{
	char *argv[] = { "child", NULL };
	pid_t child;

	for (int i = 0; i < 40; i++) {
		CHECK_EQUAL(posix_spawn(&child, sibling("calls"), NULL, NULL, argv, environ), 0);
		usleep(i * 10);
		kill(child, SIGKILL);
		wait_for(child);
	}
}

SCENARIO(child_waits_for_fifo, .kind = HELPER)
{
	work();
	if (fork() == 0) {
		char byte;

		alarm(60);
		CHECK(read(open("in", O_RDONLY), &byte, 1) == 1);
		work();
		CHECK(write(open("out", O_WRONLY), "alive", 5) == 5);
	}
}
