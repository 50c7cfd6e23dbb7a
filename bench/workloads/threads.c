/* threads COUNT ROUNDS: COUNT threads, all alive at once, each busy for ROUNDS rounds. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_barrier_t all_started;
static long rounds;

static void *spin(void *unused)
{
	uint64_t state = 1;

	pthread_barrier_wait(&all_started);
	for (long i = 0; i < rounds; i++) {
		state = state * 6364136223846793005 + (state >> 33);
		__asm__ volatile("" : "+r"(state));
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	long count;

	if (argc != 3)
		return 2;
	count = strtol(argv[1], NULL, 10);
	rounds = strtol(argv[2], NULL, 10);
	pthread_barrier_init(&all_started, NULL, count);
	for (long i = 0; i < count; i++)
		if (pthread_create(&thread, NULL, spin, NULL))
			return 1;
	pthread_exit(NULL);
}
