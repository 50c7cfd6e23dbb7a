/* queue SIZE PADDING: a producer and a worker for each CPU pass allocated jobs through a queue. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEPTH 32
#define MOST_WORKERS 64

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t filled = PTHREAD_COND_INITIALIZER, emptied = PTHREAD_COND_INITIALIZER;
static unsigned *jobs[DEPTH];
static unsigned long put, taken, total;

static void push(unsigned *job)
{
	pthread_mutex_lock(&lock);
	while (put - taken == DEPTH)
		pthread_cond_wait(&emptied, &lock);
	jobs[put++ % DEPTH] = job;
	pthread_cond_signal(&filled);
	pthread_mutex_unlock(&lock);
}

static unsigned *pop(void)
{
	pthread_mutex_lock(&lock);
	while (put == taken)
		pthread_cond_wait(&filled, &lock);
	unsigned *job = jobs[taken++ % DEPTH];

	pthread_cond_signal(&emptied);
	pthread_mutex_unlock(&lock);
	return job;
}

static int compare(const void *a, const void *b)
{
	return (*(const unsigned *)a > *(const unsigned *)b) -
	       (*(const unsigned *)a < *(const unsigned *)b);
}

static void *work(void *unused)
{
	for (unsigned *job; (job = pop()); free(job)) {
		qsort(job + 1, job[0], sizeof(*job), compare);
		__atomic_fetch_add(&total, job[1], __ATOMIC_RELAXED);
	}
	return unused;
}

int main(int argc, char **argv)
{
	long count = sysconf(_SC_NPROCESSORS_ONLN), size = argc > 2 ? atol(argv[1]) : 0;
	pthread_t workers[MOST_WORKERS];
	unsigned state = 1;

	for (long padding = argc > 2 ? atol(argv[2]) : 0; padding; padding--)
		__asm__ volatile("");
	count = count < MOST_WORKERS ? count : MOST_WORKERS;
	for (long i = 0; i < count; i++)
		pthread_create(&workers[i], NULL, work, NULL);
	for (long i = 0; i < size * 60; i++) {
		unsigned length = 20 + i * 37 % 300, *job = malloc((length + 1) * sizeof(*job));

		job[0] = length;
		for (unsigned j = 1; j <= length; j++)
			job[j] = state = state * 1664525 + 1013904223;
		push(job);
	}
	for (long i = 0; i < count; i++)
		push(NULL);
	for (long i = 0; i < count; i++)
		pthread_join(workers[i], NULL);
	printf("%lu\n", total);
	return 0;
}
