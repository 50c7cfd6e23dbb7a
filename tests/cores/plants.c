/* Functions with a known reason to be slow, on the CPU in $PLANT_CPU alone. */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STEPS 20000
#define PAGES 200
#define LINES 2048

int not_a_function;

static int planted_cpu = -1, was_set_up, calls;
static volatile char memory[(PAGES + 1) * 65536];
static struct line {
	struct line *next;
} __attribute__((aligned(64))) lines[LINES];

__attribute__((constructor)) static void read_environment(void)
{
	const char *cpu = getenv("PLANT_CPU");

	if (cpu)
		planted_cpu = (int)strtol(cpu, NULL, 10);
}

static int is_planted(void)
{
	return sched_getcpu() == planted_cpu;
}

static void work(int steps)
{
	uint64_t value = 3;

	for (int i = 0; i < steps; i++) {
		value = value * value + 1;
		__asm__ volatile("" : "+r"(value));
	}
}

void plain(void)
{
	work(STEPS);
}

void first_touches(void)
{
	size_t page = getpagesize();

	for (size_t i = 0; is_planted() && i < PAGES; i++)
		memory[(i + 1) * page] = 1; /* The first page holds other variables too. */
	plain();
}

void sleeps(void)
{
	if (is_planted())
		usleep(200);
	plain();
}

void extra_work(void)
{
	work(is_planted() ? 2 * STEPS : STEPS);
}

/* One cycle through all the lines, in an order that no prefetcher can follow. */
void link_lines(void)
{
	for (size_t at = 0, i = 0; i < LINES; i++) {
		size_t next = (at * 1229 + 351) % LINES;

		lines[at].next = &lines[next];
		at = next;
	}
}

void flushes(void)
{
	const struct line *line = lines;

	for (size_t i = is_planted() ? 0 : LINES; i < LINES; i++) {
#if defined(__x86_64__)
		__builtin_ia32_clflush(&lines[i]);
#elif defined(__aarch64__)
		__asm__ volatile("dc civac, %0" : : "r"(&lines[i]));
#endif
	}
	__sync_synchronize();
	for (size_t i = 0; i < LINES; i++)
		line = line->next;
	__asm__ volatile("" : : "r"(line));
}

void moves(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(planted_cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

void prepare(void)
{
	was_set_up++;
}

void needs_set_up(void)
{
	if (was_set_up != 1)
		abort();
}

void crashes_later(void)
{
	if (++calls == 3)
		__builtin_trap();
}

void hangs(void)
{
	while (is_planted())
		pause();
}

void exits(void)
{
	exit(7);
}

void prints(void)
{
	puts("noise");
}
