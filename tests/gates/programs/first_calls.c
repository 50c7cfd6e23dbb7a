/* Print the cost of the same block three times: first of all, and then after other work. */
#include <inttypes.h>
#include <math.h>
#include <steadycount/test.h>
#include <string.h>

#define CHUNKS 300

__attribute__((noinline)) static double block(const char *number)
{
	char *chunks[CHUNKS], local[200];
	double sum = cos(strtod(number, NULL));

	for (int i = 0; i < CHUNKS; i++) {
		chunks[i] = calloc(1, 200 + 7 * i);
		snprintf(local, sizeof(local), "%*d", i % 150, i);
		memcpy(chunks[i], local, strlen(local));
		sum += (double)strlen(chunks[i]);
	}
	for (int i = 0; i < CHUNKS; i++)
		free(chunks[i]);
	return sum;
}

static void litter_the_heap(unsigned seed)
{
	static void *kept[2000];

	for (int i = 0; i < 5000; i++) {
		size_t slot = rand_r(&seed) % 2000;

		free(kept[slot]);
		kept[slot] = i % 3 ? malloc(1 + rand_r(&seed) % (i % 2 ? 100 : 5000)) : NULL;
	}
}

__attribute__((noinline)) static void measure(size_t depth)
{
	char deeper[depth + 1];
	struct steady_cost *cost;

	STEADY_KEEP(deeper);
	STEADY_MEASURE(cost, STEADY_KEEP(block("0.5")));
	printf("%" PRIu64 " %s\n", steady_cost_instructions(cost), steady_cpu_profile());
	steady_cost_free(cost);
}

int main(void)
{
	for (unsigned round = 0; round < 3; round++) {
		measure(round * 1234);
		litter_the_heap(round);
	}
	return 0;
}
