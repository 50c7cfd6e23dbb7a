/*
 * A thread program that follows from a seed. It checks that its locks work, and prints a digest of
 * the order in which everything happened and of every time that it read.
 */
#include "turns.h"

#include <poll.h>
#include <semaphore.h>
#include <sys/mman.h>

#define MOST_WORKERS 6
#define PHASES 3
#define STEPS 25

static struct shared {
	pthread_barrier_t barrier;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	sem_t semaphore;
	int spin_lock;
	long guarded[4], wanted[4]; /* by each kind of lock */
	volatile uint64_t digest;
} * shared;

static int token[2];
static int64_t began;

static uint64_t next(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 33;
}

static void note(uint64_t value)
{
	shared->digest = (shared->digest ^ value) * 0x100000001b3;
}

/* Long enough, at times, for the turn to end between the load and the store. */
static void add_slowly(int kind, uint64_t *state)
{
	long before = *(volatile long *)&shared->guarded[kind];

	work((long)(next(state) % 4 ? 100 : next(state) % 300000));
	*(volatile long *)&shared->guarded[kind] = before + 1;
	__atomic_fetch_add(&shared->wanted[kind], 1, __ATOMIC_RELAXED);
}

static void with_mutex(uint64_t *state)
{
	struct timespec deadline = time_of(now() + (int64_t)(next(state) % 300000));

	pthread_mutex_lock(&shared->mutex);
	add_slowly(0, state);
	if (next(state) % 2)
		pthread_cond_broadcast(&shared->changed);
	else
		note(pthread_cond_clockwait(&shared->changed, &shared->mutex, CLOCK_MONOTONIC,
					    &deadline));
	pthread_mutex_unlock(&shared->mutex);
}

static void with_spin_lock(uint64_t *state)
{
	uint64_t manner = next(state) % 3;

	while (__atomic_exchange_n(&shared->spin_lock, 1, __ATOMIC_ACQUIRE)) {
		if (manner == 1)
			relax();
		else if (manner == 2)
			sched_yield();
	}
	add_slowly(1, state);
	__atomic_store_n(&shared->spin_lock, 0, __ATOMIC_RELEASE);
}

static void with_semaphore(uint64_t *state)
{
	CHECK(TEMP_FAILURE_RETRY(sem_wait(&shared->semaphore)) == 0);
	add_slowly(2, state);
	sem_post(&shared->semaphore);
}

static void with_token(uint64_t *state)
{
	char byte;

	if (next(state) % 2)
		note(poll(&(struct pollfd){ token[0], POLLIN, 0 }, 1, 1));
	CHECK(TEMP_FAILURE_RETRY(read(token[0], &byte, 1)) == 1);
	add_slowly(3, state);
	CHECK(write(token[1], &byte, 1) == 1);
}

static void take_nap(uint64_t *state)
{
	note(usleep(next(state) % 300));
}

static void *run_helper(void *state)
{
	with_mutex(state);
	return NULL;
}

static void start_helper(uint64_t *state)
{
	join(start(run_helper, state));
}

static void start_child(uint64_t *state)
{
	pid_t child = next(state) % 3 ? -1 : fork();

	if (!child) {
		with_token(state);
		_exit(0);
	}
	CHECK(child < 0 || reap(child) == 0);
}

static void send_signal(uint64_t *state)
{
	kill(next(state) % 2 ? getpid() : 0, SIGWINCH);
}

static void on_signal(int number)
{
	note(number);
}

static void *run_worker(void *seed)
{
	static void (*const steps[])(
		uint64_t * state) = { with_mutex, with_spin_lock, with_semaphore, with_token,
				      take_nap,	  start_helper,	  start_child,	  send_signal };
	uint64_t state = (uintptr_t)seed;

	for (int step = 1; step <= PHASES * STEPS; step++) {
		steps[next(&state) % (sizeof(steps) / sizeof(*steps))](&state);
		note(state ^ (now() - began));
		if (step % STEPS == 0)
			pthread_barrier_wait(&shared->barrier);
	}
	return NULL;
}

static void set_up(unsigned workers)
{
	pthread_barrierattr_t barrier;
	pthread_mutexattr_t mutex;
	pthread_condattr_t condition;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	pthread_barrierattr_init(&barrier);
	pthread_barrierattr_setpshared(&barrier, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->barrier, &barrier, workers);
	pthread_mutexattr_init(&mutex);
	pthread_mutexattr_setpshared(&mutex, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(&shared->mutex, &mutex);
	pthread_condattr_init(&condition);
	pthread_condattr_setpshared(&condition, PTHREAD_PROCESS_SHARED);
	pthread_cond_init(&shared->changed, &condition);
	sem_init(&shared->semaphore, 1, 1);
	CHECK(pipe(token) == 0 && write(token[1], "x", 1) == 1);
	CHECK(setpgid(0, 0) == 0);
	handle(SIGWINCH, on_signal, 0);
}

CASE(random_program)
{
	uint64_t state = strtoull(case_argument, NULL, 10);
	unsigned workers = 2 + next(&state) % (MOST_WORKERS - 1);
	unsigned children = next(&state) % workers;
	pthread_t threads[MOST_WORKERS];
	pid_t pids[MOST_WORKERS];

	began = now();
	set_up(workers);
	for (unsigned i = 0; i < workers; i++) {
		void *seed = (void *)next(&state);

		if (i >= children) {
			threads[i] = start(run_worker, seed);
		} else if (!(pids[i] = fork())) {
			run_worker(seed);
			_exit(0);
		}
	}
	for (unsigned i = 0; i < workers; i++) {
		if (i >= children)
			join(threads[i]);
		else
			CHECK(reap(pids[i]) == 0);
	}
	for (int kind = 0; kind < 4; kind++)
		CHECK(shared->guarded[kind] == shared->wanted[kind]);
	printf("%016llx\n", (unsigned long long)shared->digest);
}
