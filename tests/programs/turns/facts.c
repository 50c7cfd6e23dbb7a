/* What a program sees of the clock, the machine and random bytes. */
#include "turns.h"

#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>

#define INSECURE 4

static uint64_t read_counter(void)
{
	uint64_t ticks;

#ifdef __x86_64__
	ticks = __builtin_ia32_rdtsc();
#else
	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
	return ticks;
}

/* Two instructions a round. */
static void count_down(long rounds)
{
#ifdef __x86_64__
	__asm__ volatile("1: dec %0\njnz 1b" : "+r"(rounds));
#else
	__asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(rounds) : : "cc");
#endif
}

CASE(shows_time_of_instructions)
{
	int64_t wall = now(), cpu = now_on(CLOCK_THREAD_CPUTIME_ID);
	uint64_t ticks = read_counter();

	count_down(8000000);
	usleep(30000);
	printf("%ld ", (long)(read_counter() - ticks));
	printf("%ld ", (long)(now_on(CLOCK_THREAD_CPUTIME_ID) - cpu));
	printf("%ld\n", (long)(now() - wall));
}

CASE(shows_date)
{
	printf("%ld\n", (long)time(NULL));
}

static void *show_cpus(void *unused)
{
	cpu_set_t set;

	CHECK(sched_getaffinity(0, sizeof(set), &set) == 0);
	printf("%d %d\n", CPU_COUNT(&set), sched_getcpu());
	return NULL;
}

CASE(shows_machine)
{
	struct sysinfo system;
	cpu_set_t set;

	CHECK(sysinfo(&system) == 0);
	printf("%ld %ld %lu\n", sysconf(_SC_NPROCESSORS_ONLN), sysconf(_SC_NPROCESSORS_CONF),
	       system.totalram * system.mem_unit);
	show_cpus(NULL);
	CPU_ZERO(&set);
	CPU_SET(4, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set) < 0 && errno == EINVAL);
	CPU_SET(3, &set);
	CHECK(sched_setaffinity(0, sizeof(set), &set) == 0);
	join(start(show_cpus, NULL));
}

static void show_word(const void *bytes)
{
	for (int i = 0; i < 8; i++)
		printf("%02x", ((const uint8_t *)bytes)[i]);
	putchar('\n');
}

static void show_drawn(unsigned flags)
{
	uint64_t word[2];

	CHECK(getrandom(word, sizeof(word), flags) == sizeof(word));
	show_word(word);
	fflush(stdout);
}

CASE(shows_hash_seeds)
{
	show_word((void *)getauxval(AT_RANDOM));
	show_drawn(INSECURE);
	show_drawn(INSECURE);
	pid_t child = fork();

	CHECK(!child || reap(child) == 0);
	show_drawn(INSECURE);
}

CASE(shows_secret)
{
	show_drawn(0);
}

static void *do_nothing(void *unused)
{
	return NULL;
}

CASE(shows_id)
{
	if (!strcmp(case_argument, "thread")) {
		join(start(do_nothing, NULL));
	} else if (!strcmp(case_argument, "raise")) {
		raise(SIGWINCH);
	} else if (!strcmp(case_argument, "fork")) {
		pid_t child = fork();

		CHECK(!child || reap(child) == 0);
	} else {
		printf("%ld\n", syscall(!strcmp(case_argument, "getpid")   ? SYS_getpid
					: !strcmp(case_argument, "gettid") ? SYS_gettid
									   : SYS_getppid));
	}
}

struct sightings {
	int word, first, later, real;
};

static int look_at_tid(void *argument)
{
	volatile struct sightings *seen = argument;

	seen->first = seen->word;
	seen->real = (int)syscall(SYS_gettid);
	seen->later = seen->word;
	return 0;
}

static struct sightings start_as_glibc_does(void)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	struct sightings seen = { 0 };

	CHECK(clone(look_at_tid, stack + sizeof(stack),
		    CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
			    CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID |
			    CLONE_CHILD_CLEARTID,
		    &seen, &seen.word, __builtin_thread_pointer(), &seen.word) > 0);
	while (__atomic_load_n(&seen.word, __ATOMIC_ACQUIRE))
		sched_yield();
	CHECK(seen.later == seen.real);
	return seen;
}

/* Only a C library's own start-up code, which runs with all signals blocked, sees a stand-in. */
CASE(shows_first_tid)
{
	struct sightings seen = start_as_glibc_does();
	uint64_t all = UINT64_MAX;

	CHECK(seen.first == seen.real);
	CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(all)) == 0);
	printf("%d\n", start_as_glibc_does().first);
}

static volatile long rounds_done;
static volatile bool stop;

static void *count_rounds(void *unused)
{
	for (long rounds = 1; !stop; rounds++)
		rounds_done = rounds;
	return NULL;
}

CASE(shows_rounds_during_a_delay)
{
	pthread_t thread = start(count_rounds, NULL);
	long pauses = 30;

#ifdef __x86_64__
	__asm__ volatile("1: pause\ndec %0\njnz 1b" : "+r"(pauses));
#else
	__asm__ volatile("1: yield\nsub %0, %0, 1\ncbnz %0, 1b" : "+r"(pauses));
#endif
	stop = true;
	join(thread);
	printf("%ld\n", rounds_done);
}

static void *finish_after_waking(void *semaphore)
{
	usleep(100);
	sem_post(semaphore);
	work(3000);
	stop = true;
	return NULL;
}

/* Two registers change in each round, so this does not look like spinning. */
CASE(shows_retries)
{
	uint64_t retries = 0, state = 1;
	sem_t semaphore;

	sem_init(&semaphore, 0, 0);
	pthread_t thread = start(finish_after_waking, &semaphore);

	for (sem_wait(&semaphore); !stop; retries++) {
		state = state * 5 + 1;
		__asm__ volatile("" : "+r"(state), "+r"(retries));
	}
	join(thread);
	printf("%lu\n", (unsigned long)retries);
}

static sem_t helper_may_run, main_may_run;

/* With only one register that changes, this would pass for a loop that counts its spins. */
static void compute(long rounds)
{
	for (uint64_t state = 1; rounds; rounds--) {
		state = state * 5 + 1;
		__asm__ volatile("" : "+r"(state), "+r"(rounds));
	}
}

static void *help(void *unused)
{
	sem_wait(&helper_may_run);
	compute(80000000);
	stop = true;
	return NULL;
}

static void *wake_both(void *unused)
{
	usleep(100);
	sem_post(&helper_may_run);
	sem_post(&main_may_run);
	return NULL;
}

static void *spin_briefly(void *unused)
{
	usleep(10000);
	for (int i = 0; i < 5; i++)
		sched_yield();
	return NULL;
}

/* The helper's job is four times as long as the main thread's, and the spinner wakes during it. */
CASE(shows_whether_the_helper_finished_first)
{
	sem_init(&helper_may_run, 0, 0);
	sem_init(&main_may_run, 0, 0);
	pthread_t helper = start(help, NULL), waker = start(wake_both, NULL);
	pthread_t spinner = start(spin_briefly, NULL);

	sem_wait(&main_may_run);
	compute(20000000);
	printf("%d\n", stop);
	join(helper);
	join(waker);
	join(spinner);
}

static void *volatile last_runner;
static long handovers, rounds_left[2] = { 5000000, 5000000 };

/* On x86-64 its registers are the same in each round, as if it were spinning. */
static void *count_in_memory(void *left)
{
	while (__atomic_sub_fetch((long *)left, 1, __ATOMIC_RELAXED)) {
		if (last_runner != left) {
			last_runner = left;
			handovers++;
		}
	}
	return NULL;
}

CASE(shows_handovers)
{
	pthread_t thread = start(count_in_memory, &rounds_left[0]);

	count_in_memory(&rounds_left[1]);
	join(thread);
	printf("%ld\n", handovers);
}

static void *count_on_the_stack(void *unused)
{
	long left = 400000;

	usleep(100);
	while (__atomic_sub_fetch(&left, 1, __ATOMIC_RELAXED))
		__asm__ volatile("" : : "r"(&left) : "memory");
	stop = true;
	return NULL;
}

CASE(shows_rounds_during_work_on_the_stack)
{
	pthread_t thread = start(count_on_the_stack, NULL);

	count_rounds(NULL);
	join(thread);
	printf("%ld\n", rounds_done);
}

static volatile int interruptions;

static void note_interruption(int number)
{
	interruptions++;
}

/* The first loop overwrites the flags as it begins, and on x86-64 the second needs the carry. */
static void *sum_until_interrupted(void *unused)
{
	for (int tries = 0; interruptions < 300 && tries < 20000; tries++) {
		long sum = 0, left = 100000;

		for (long i = 0; i < left; i++) {
			sum += i;
			__asm__ volatile("" : "+r"(sum));
		}
		CHECK(sum == 4999950000);
#ifdef __x86_64__
		__asm__ volatile("stc\n1: adc $0, %0\nstc\ndec %1\njnz 1b" : "+r"(sum), "+r"(left));
		CHECK(sum == 4999950000 + 100000);
#endif
	}
	return NULL;
}

CASE(shows_interruptions)
{
	handle(SIGWINCH, note_interruption, 0);
	pthread_t thread = start(sum_until_interrupted, NULL);

	sum_until_interrupted(NULL);
	join(thread);
	printf("%d\n", interruptions);
}
