/* What a program sees of the clock, the machine and random bytes. */
#include "turns.h"

#include <sched.h>
#include <sys/auxv.h>
#include <sys/random.h>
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
