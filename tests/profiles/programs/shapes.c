/* Usage: shapes NAME. Each shape of control flow calls spin() from stacks that tests know. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "spin.h"

WHOLE void leaf(void)
{
	spin(100);
	STAY();
}

WHOLE void left(void)
{
	for (volatile int turn = 0; turn < 3; turn++)
		leaf();
	STAY();
}

WHOLE void right(void)
{
	leaf();
	spin(1000);
	STAY();
}

WHOLE void after(void)
{
	spin(7);
	STAY();
}

WHOLE void plain(void)
{
	for (volatile int turn = 0; turn < 5; turn++)
		left();
	right();
	STAY();
}

WHOLE void fork_twice(int depth)
{
	spin(10);
	if (depth) {
		fork_twice(depth - 1);
		fork_twice(depth - 1);
	}
	STAY();
}

WHOLE void odd(int depth);
WHOLE void even(int depth)
{
	if (depth)
		odd(depth - 1);
	else
		leaf();
	spin(1);
	STAY();
}

WHOLE void odd(int depth)
{
	even(depth - 1);
	spin(2);
	STAY();
}

WHOLE void recursion(void)
{
	fork_twice(9);
	even(1000);
	after();
	STAY();
}

WHOLE void descend(long depth)
{
	if (depth)
		descend(depth - 1);
	else
		leaf();
	STAY();
}

static void run_thread(void *(*function)(void *), size_t stack)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, stack);
	pthread_create(&thread, &attributes, function, NULL);
	pthread_join(thread, NULL);
}

WHOLE void *deep_thread(void *unused)
{
	descend(2000000);
	after();
	return NULL;
}

WHOLE void deep(void)
{
	run_thread(deep_thread, 128 << 20);
	STAY();
}

static void (*volatile through)(void) = leaf;

WHOLE void tail_indirect(void)
{
	through();
}

WHOLE void tail_direct(void)
{
	tail_indirect();
}

WHOLE void pong(long turns);
WHOLE void ping(long turns)
{
	if (turns)
		pong(turns - 1);
}

WHOLE void pong(long turns)
{
	ping(turns);
}

WHOLE void tails(void)
{
	for (volatile int turn = 0; turn < 4; turn++)
		tail_direct();
	ping(1000000);
	after();
	STAY();
}

void library_spin(long turns);

WHOLE void library(void)
{
	for (volatile int turn = 0; turn < 6; turn++)
		library_spin(50);
	after();
	STAY();
}

static jmp_buf landing;

WHOLE void jump_out(void)
{
	leaf();
	longjmp(landing, 1);
	STAY();
}

WHOLE void jump_middle(void)
{
	jump_out();
	STAY();
}

WHOLE void jumps(void)
{
	for (volatile int turn = 0; turn < 5; turn++) {
		if (!setjmp(landing))
			jump_middle();
		after();
	}
	STAY();
}

static sigjmp_buf signal_landing;
static volatile sig_atomic_t ticks;

WHOLE void handler(int number)
{
	leaf();
	ticks++;
	if (number == SIGUSR2)
		siglongjmp(signal_landing, 1);
}

static void catch_signal(int number, int flags)
{
	static char stack[1 << 16];

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags }, NULL);
}

WHOLE void raiser(void)
{
	raise(SIGUSR1);
	spin(20);
	STAY();
}

WHOLE void signals(void)
{
	catch_signal(SIGUSR1, 0);
	raiser();
	catch_signal(SIGUSR1, SA_ONSTACK);
	raiser();
	catch_signal(SIGUSR2, SA_ONSTACK);
	if (!sigsetjmp(signal_landing, 1))
		raise(SIGUSR2);
	after();
	STAY();
}

WHOLE void timer(void)
{
	catch_signal(SIGALRM, 0);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
	for (volatile int turn = 0; turn < 50000; turn++)
		left();
	signal(SIGALRM, SIG_IGN);
	after();
	STAY();
}

WHOLE void *worker(void *unused)
{
	left();
	return NULL;
}

WHOLE void threads(void)
{
	for (volatile int turn = 0; turn < 3; turn++)
		run_thread(worker, 1 << 20);
	after();
	STAY();
}

WHOLE void in_child(void)
{
	leaf();
	_exit(0);
	STAY();
}

WHOLE void children(void)
{
	for (volatile int turn = 0; turn < 2; turn++) {
		if (!fork())
			in_child();
		wait(NULL);
	}
	if (!vfork()) { /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
		execl("/proc/self/exe", "shapes", "plain", NULL);
		_exit(1);
	}
	wait(NULL);
	after();
	STAY();
}

WHOLE int on_own_stack(void *unused)
{
	in_child();
	STAY();
	return 0;
}

/* The second child is made as posix_spawn() makes its own. */
WHOLE void sharers(void)
{
	static char stack[65536] __attribute__((aligned(16)));

	if (!vfork())	    /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
		in_child(); /* NOLINT(clang-analyzer-unix.Vfork) */
	wait(NULL);
	clone(on_own_stack, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, NULL);
	wait(NULL);
	after();
	STAY();
}

static ucontext_t outside, inside;

WHOLE void yield(void)
{
	swapcontext(&inside, &outside);
	spin(30);
	STAY();
}

WHOLE void coroutine(void)
{
	for (;;) {
		leaf();
		yield();
	}
	STAY();
}

WHOLE void resume(void)
{
	swapcontext(&outside, &inside);
	spin(40);
	STAY();
}

WHOLE void coroutines(void)
{
	static char stack[1 << 16];

	getcontext(&inside);
	inside.uc_stack.ss_sp = stack;
	inside.uc_stack.ss_size = sizeof(stack);
	makecontext(&inside, coroutine, 0);
	for (volatile int turn = 0; turn < 4; turn++)
		resume();
	after();
	STAY();
}

static inline __attribute__((always_inline)) void inner_inlined(void)
{
	__asm__ volatile("nop; nop; nop; nop; nop");
	spin(60);
}

static inline __attribute__((always_inline)) void outer_inlined(void)
{
	inner_inlined();
	__asm__ volatile("nop; nop; nop");
}

WHOLE void inlining(void)
{
	for (volatile int turn = 0; turn < 10; turn++)
		outer_inlined();
	after();
	STAY();
}

static volatile int unlikely = 1;
WHOLE __attribute__((cold)) void rare(void)
{
	spin(5);
	STAY();
}

WHOLE void split(void)
{
	for (volatile int turn = 0; turn < 3; turn++) {
		if (unlikely)
			rare();
		after();
	}
	STAY();
}

int main(int argc, char **argv)
{
#define SHAPE(name)         \
	{                   \
#name, name \
	}
	static const struct {
		const char *name;
		void (*run)(void);
	} shapes[] = { SHAPE(plain),	SHAPE(recursion), SHAPE(deep),	  SHAPE(tails),
		       SHAPE(library),	SHAPE(jumps),	  SHAPE(signals), SHAPE(timer),
		       SHAPE(threads),	SHAPE(children),  SHAPE(sharers), SHAPE(coroutines),
		       SHAPE(inlining), SHAPE(split) };

	for (int word = 1; word < argc; word++) {
		for (size_t i = 0; i < sizeof(shapes) / sizeof(*shapes); i++) {
			if (strcmp(argv[word], shapes[i].name) == 0)
				shapes[i].run();
		}
	}
	return 0;
}
