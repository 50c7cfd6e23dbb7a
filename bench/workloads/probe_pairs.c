/* Print the nanoseconds of two bare ordered timestamp reads, and of a probe's pair of each kind. */
#include <stdio.h>
#include <steadycount/probe.h>
#include <time.h>

#define PAIRS 2000
#define TRIES 200

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The cheapest form that is ordered, as the kernel uses: one fence, before the read. */
static void read_timestamp(void)
{
#if defined(__x86_64__)
	__asm__ volatile("lfence\nrdtsc" : : : "rax", "rdx", "memory");
#elif defined(__aarch64__)
	__asm__ volatile("isb\nmrs x0, cntvct_el0" : : : "x0", "memory");
#else
	now_ns();
#endif
}

static double time_pairs(struct steady_probe *probe)
{
	double start = now_ns();

	for (int i = 0; i < PAIRS && !probe; i++) {
		read_timestamp();
		read_timestamp();
	}
	for (int i = 0; i < PAIRS && probe; i++) {
		steady_probe_begin(probe);
		steady_probe_end(probe);
	}
	return (now_ns() - start) / PAIRS;
}

static double best_of_tries(struct steady_probe *probe)
{
	double best = time_pairs(probe);

	for (int i = 1; i < TRIES; i++) {
		double ns = time_pairs(probe);

		best = ns < best ? ns : best;
	}
	return best;
}

static int measure(const char *name, const char *events, unsigned flags)
{
	const struct steady_probe_options options = {
		.size = sizeof(options), .capacity = PAIRS * TRIES, .events = events, .flags = flags
	};
	struct steady_error error;
	struct steady_probe *probe = steady_probe_open(&options, &error);

	if (!probe)
		return fprintf(stderr, "%s\n", error.message);
	printf("%s\t%f\t%f\t%s\n", name, best_of_tries(NULL), best_of_tries(probe),
	       steady_probe_makes_syscalls(probe) ? "yes" : "no");
	steady_probe_close(probe);
	return 0;
}

int main(void)
{
	return measure("timestamps and switches", "", 0) || measure("default events", NULL, 0) ||
	       measure("with faults", "", STEADY_PROBE_FAULTS) ||
	       measure("with a software event", "page-faults", 0);
}
