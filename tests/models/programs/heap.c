/* heap CASE: allocations that test_heap.py adds up. It is built with -fno-builtin. */
#include "measure.h"

#include <malloc.h>
#include <pthread.h>

CASE nothing(void)
{
	free(NULL);
}

CASE one_at_a_time(void)
{
	for (int i = 0; i < 1000; i++)
		free(malloc(100));
}

CASE all_at_once(void)
{
	static void *blocks[3000];

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 3000; i++)
			blocks[i] = malloc(i + 1);
		for (int i = 0; i < 3000; i++)
			free(blocks[i * 7 % 3000]);
	}
}

CASE family(void)
{
	void *blocks[] = { calloc(10, 30), aligned_alloc(64, 640), memalign(128, 5000),
			   valloc(70000),  malloc(1 << 20),	   NULL };

	KEEP(posix_memalign(&blocks[5], 256, 11));
	for (int i = 0; i < 6; i++)
		free(blocks[i]);
	free(malloc(1 << 20));
}

CASE resizing(void)
{
	void *block = realloc(NULL, 100);

	block = realloc(block, 300000);
	block = reallocarray(block, 50, 4);
	free(malloc(299000));
	free(block);
}

CASE refused(void)
{
	void *block = malloc(1000), *unset = &block;
	volatile size_t huge = (size_t)1 << 60;

	if (realloc(block, huge) || calloc(huge, huge) || !posix_memalign(&unset, 3, 50))
		abort();
	free(malloc(10));
	free(block);
}

CASE through_the_library(void)
{
	free(strdup("eleven long"));
	free(strndup("eleven long", 6));
}

static pthread_barrier_t barrier;

static void *worker(void *unused)
{
	one_at_a_time();
	void *block = malloc(1000000);

	pthread_barrier_wait(&barrier);
	free(block);
	return unused;
}

CASE threads(void)
{
	pthread_t workers[4];

	pthread_barrier_init(&barrier, NULL, 4);
	for (int i = 0; i < 4; i++)
		pthread_create(&workers[i], NULL, worker, NULL);
	for (int i = 0; i < 4; i++)
		pthread_join(workers[i], NULL);
}

int main(int argc, char **argv)
{
	IF_NAMED(nothing);
	IF_NAMED(one_at_a_time);
	IF_NAMED(all_at_once);
	IF_NAMED(family);
	IF_NAMED(resizing);
	IF_NAMED(refused);
	IF_NAMED(through_the_library);
	IF_NAMED(threads);
}
