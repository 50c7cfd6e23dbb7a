/*
 * workload [NUMBER ACTION]
 *
 * Makes the translator use each of its system calls, under a filter that gives system call NUMBER
 * the seccomp ACTION. It prints "unit" after each unit of work, and goes on past any failure, so
 * that its output under any filter can be compared with a native run's.
 */
#include "workload.h"

#include "machine.h"
#include "scenarios/filter.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef IN_REGION
#include <stdio.h>
#include <steadycount.h>
#endif

#define UNIT 4000000
#define TICKS 20
#define SAY(text) (void)!write(STDOUT_FILENO, text "\n", sizeof(text))
#define TRY(call) ((call) == 0 ? true : (SAY("failed: " #call), false))

/* From machine.S. */
void spin(long rounds);
int load(const void *address);

static volatile sig_atomic_t ticks;

static void *work(void *unused)
{
	spin(UNIT / 2);
	SAY("unit");
	return NULL;
}

static void on_refusal(int signal)
{
	SAY("trapped");
}

/* Each tick asks for the next, so one that is lost stops the program. */
static void on_tick(int signal)
{
	if (++ticks < TICKS)
		setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 30 }, NULL);
}

static void take_signals(void)
{
	if (!TRY(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_tick }, NULL)))
		return;
	on_tick(0);
	while (ticks < TICKS)
		getsid(0);
}

/* It has a stack already, and is polled, so that neither mprotect nor futex is needed. */
static void start_thread(void)
{
	static char stack[1 << 18] __attribute__((aligned(4096)));
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, stack, sizeof(stack));
	if (TRY(pthread_create(&thread, &attributes, work, NULL)))
		while (pthread_tryjoin_np(thread, NULL))
			usleep(1000);
}

static void crash_child(void)
{
	int status = 0;
	pid_t child = fork();

	if (child == 0) {
		work(NULL);
		load(NULL);
	}
	if (child > 0 && waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGSEGV)
		SAY("crashed");
}

/* Far from all other code, so that the cache must grow. */
static void generate_code(void)
{
	char *code = mmap((void *)0x1000000000, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, WORKLOAD_FD, 0);

	if (!TRY(code != (void *)0x1000000000))
		return;
	__builtin___clear_cache(code, code + write_function(code, 7, 0));
	TRY(((int (*)(void))code)() - 7);
	work(NULL);
}

static void restrict_self(char **argv)
{
	unsigned action = strtoul(argv[2], NULL, 0);

	if (action == SECCOMP_RET_TRAP)
		sigaction(SIGSYS, &(struct sigaction){ .sa_handler = on_refusal }, NULL);
	if (!filter_one_call(atoi(argv[1]), action, SECCOMP_RET_ALLOW))
		_exit(77);
}

static void exercise(int argc, char **argv)
{
	void *volatile first = malloc(1); /* which makes calls of its own */

	free(first);
	work(NULL);
	if (argc == 3)
		restrict_self(argv);
	generate_code();
	start_thread();
	take_signals();
	work(NULL);
}

#ifdef IN_REGION
int main(int argc, char **argv)
{
	const struct steady_options options = { .size = sizeof(options),
						.threads = true,
						.source = STEADY_SOURCE_TRANSLATOR };
	struct steady_set *set =
		getenv("NATIVE") ? NULL : steady_open("instructions", &options, NULL);
	uint64_t count;
	char line[64];

	if (set)
		steady_start(set);
	exercise(argc, argv);
	if (set && steady_stop(set) == 0 && steady_count(set, "instructions", &count) == 0)
		(void)!write(STDERR_FILENO, line, sprintf(line, "%lu\n", count));
	crash_child();
	_exit(0);
}
#else
int main(int argc, char **argv)
{
	close(STDERR_FILENO); /* where libc's last words would run into the result */
	if (argc == 2) {
		work(NULL);
		return 0;
	}
	exercise(argc, argv);
	crash_child();
	TRY(setrlimit(RLIMIT_AS, &(struct rlimit){ 1L << 32, 1L << 32 }));
	TRY(mlockall(MCL_CURRENT | MCL_ONFAULT));
	TRY(execl(argv[0], argv[0], "last", NULL));
	return 3;
}
#endif
