/* Threads: nothing is lost, and their memory is given back. */
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "scenario.h"

static sem_t done;
static pthread_barrier_t barrier;

SCENARIO(threads_are_all_counted, .own = 1, .threads = 4)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		threads[i] = start_thread(work_in_thread, &threads[i]);
	work();
	for (int i = 0; i < 4; i++)
		CHECK(join_thread(threads[i]) == &threads[i]);
}

static void *start_another(void *unused)
{
	work();
	return join_thread(start_thread(work_in_thread, NULL));
}

SCENARIO(threads_of_threads_are_counted, .threads = 2)
{
	join_thread(start_thread(start_another, NULL));
}

static void *exit_early(void *bare)
{
	work();
	if (bare)
		syscall(SYS_exit, 0);
	pthread_exit(&done);
}

SCENARIO(threads_exit_early, .threads = 2)
{
	CHECK(join_thread(start_thread(exit_early, NULL)) == &done);
	join_thread(start_thread(exit_early, "without the C library"));
}

static void *outlive(void *first)
{
	join_thread((pthread_t)first);
	work();
	exit(3);
}

SCENARIO(threads_outlive_the_first, .kind = NO_REGION, .own = 1, .threads = 1, .status = 3)
{
	start_thread(outlive, (void *)pthread_self());
	work();
	pthread_exit(NULL);
}

static void *work_then_stay(void *busy)
{
	work();
	sem_post(&done);
	if (busy)
		jump_forever();
	pause();
	return NULL;
}

static void leave_threads(int count, void *busy)
{
	sem_init(&done, 0, 0);
	for (int i = 0; i < count; i++)
		start_thread(work_then_stay, busy);
	for (int i = 0; i < count; i++)
		sem_wait(&done);
}

SCENARIO(threads_are_blocked_at_exit, .threads = 3)
{
	leave_threads(3, NULL);
}

SCENARIO(threads_are_running_at_exit, .threads = 2, .slack = ANY)
{
	leave_threads(2, "busy");
}

static atomic_int turn;

static void *take_turns(void *second)
{
	for (int next = !!second; next < 20; next += 2) {
		while (turn != next)
			;
		turn++;
	}
	return NULL;
}

/* Neither makes a system call, at which a translator that ran one at a time could switch. */
SCENARIO(threads_wait_for_each_other_in_loops, .slack = ANY)
{
	pthread_t other = start_thread(take_turns, "second");

	take_turns(NULL);
	join_thread(other);
	CHECK_EQUAL(turn, 20);
}

static atomic_long shared_sum;
static __thread volatile long own_sum;

static void *add_up(void *unused)
{
	for (int i = 0; i < 100000; i++) {
		own_sum++;
		shared_sum++;
	}
	CHECK_EQUAL(own_sum, 100000);
	return NULL;
}

SCENARIO(threads_keep_atomics_and_their_own_storage, .slack = 1)
{
	pthread_t other = start_thread(add_up, NULL);

	add_up(NULL);
	join_thread(other);
	CHECK_EQUAL(shared_sum, 200000);
}

static void *work_between_barriers(void *unused)
{
	spin(UNIT / 200);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

SCENARIO(threads_1000_at_once_take_256_kib_each, .threads = 10)
{
	static pthread_t threads[1000];
	long before = memory_use("VmRSS");

	pthread_barrier_init(&barrier, NULL, 1001);
	for (int i = 0; i < 1000; i++)
		threads[i] = start_thread(work_between_barriers, NULL);
	pthread_barrier_wait(&barrier);
	CHECK_RANGE(memory_use("VmRSS"), 0, before + 1000 * MIB / 4);
	pthread_barrier_wait(&barrier);
	for (int i = 0; i < 1000; i++)
		join_thread(threads[i]);
}

static void *work_briefly(void *unused)
{
	spin(UNIT / 2000);
	return NULL;
}

/* Too long to run in every way, so tests ask for it by name. Each thread does 1/1000 unit. */
SCENARIO(threads_in_turn, .kind = HELPER, .slack = ANY)
{
	long count = strtol(arguments[0], NULL, 10), resident = 0, mapped = 0;

	for (long i = 0; i < count; i++) {
		if (i == 1000) {
			resident = memory_use("VmRSS");
			mapped = memory_use("VmSize");
		}
		join_thread(start_thread(work_briefly, NULL));
	}
	CHECK_RANGE(memory_use("VmRSS"), 0, resident + 4 * MIB);
	CHECK_RANGE(memory_use("VmSize"), 0, mapped + 64 * MIB);
}

enum {
	FRESH_FUNCTIONS = 20000,
	FRESH_SPACING = 16
};
static char *fresh_code;

static void write_fresh_code(void)
{
	size_t size = (size_t)FRESH_FUNCTIONS * FRESH_SPACING;

	fresh_code = map(size, PROT_READ | PROT_WRITE);
	for (int i = 0; i < FRESH_FUNCTIONS; i++)
		write_function(fresh_code + i * FRESH_SPACING, i, 0);
	CHECK(mprotect(fresh_code, size, PROT_READ | PROT_EXEC) == 0);
}

static void *run_fresh_code(void *unused)
{
	for (int i = 0; i < FRESH_FUNCTIONS; i++)
		CHECK_EQUAL(((generated_function *)(fresh_code + i * FRESH_SPACING))(), i);
	return NULL;
}

SCENARIO(threads_race_through_new_code, .prepare = write_fresh_code, .own = 1)
{
	pthread_t threads[4];

	for (int i = 0; i < 4; i++)
		threads[i] = start_thread(run_fresh_code, NULL);
	work();
	for (int i = 0; i < 4; i++)
		join_thread(threads[i]);
}

static void run_last_function(void)
{
	_exit(((generated_function *)(fresh_code + (FRESH_FUNCTIONS - 1) * FRESH_SPACING))() % 100);
}

/* A child must not inherit a lock from a thread that was translating. */
SCENARIO(threads_meet_new_code_during_fork, .prepare = write_fresh_code)
{
	pthread_t thread = start_thread(run_fresh_code, NULL);

	for (int i = 0; i < 20; i++)
		CHECK_EQUAL(wait_for(start_child(run_last_function)), 99);
	join_thread(thread);
}

static atomic_int received;
static atomic_bool leaving;

static void receive(int signal, siginfo_t *info, void *context)
{
	received++;
}

static void *end_with_signals_open(void *delay)
{
	mask_signal(SIG_UNBLOCK, SIGUSR1);
	leaving = true;
	spin(*(long *)delay);
	syscall(SYS_exit, 0);
	return NULL;
}

SCENARIO(signal_for_the_process_outlasts_a_thread_that_is_ending, .kind = NO_REGION, .slack = ANY)
{
	handle(SIGUSR1, receive, 0);
	for (int i = 0; i < 1000; i++) {
		long delay = 1 + i * 10L;

		mask_signal(SIG_BLOCK, SIGUSR1);
		leaving = false;
		pthread_t thread = start_thread(end_with_signals_open, &delay);
		for (int spins = 0; !leaving && spins < 200000; spins++)
			continue;
		kill(getpid(), SIGUSR1);
		join_thread(thread);
		mask_signal(SIG_UNBLOCK, SIGUSR1);
		CHECK_EQUAL(received, i + 1);
	}
}
