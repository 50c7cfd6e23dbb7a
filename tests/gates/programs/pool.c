/* Usage: pool CASE. Assertions on work that a thread or a child does. It is C89, as test.h is. */
#include <pthread.h>
#include <steadycount/test.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static pthread_barrier_t barrier;
static size_t size;

static void *serve(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&barrier);
		planted(size);
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

static void *keep_busy(void *unused)
{
	for (;;)
		spin(size);
	return unused;
}

static void use_pool(void)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

static void use_child(void)
{
	if (fork() == 0) {
		planted(size);
		_exit(0);
	}
	wait(NULL);
}

int main(int argc, char **argv)
{
	const char *chosen = argc > 1 ? argv[1] : "";
	pthread_t thread;

	size = work_size() * 1000;
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, strcmp(chosen, "unrelated") ? serve : keep_busy, NULL);
	if (strcmp(chosen, "budget") == 0)
		STEADY_ASSERT_AT_MOST(2100000, use_pool());
	if (strcmp(chosen, "child") == 0)
		STEADY_ASSERT_AT_MOST(2100000, use_child());
	if (strcmp(chosen, "unrelated") == 0)
		STEADY_ASSERT_AT_MOST(20000100, spin(10000000));
	if (strcmp(chosen, "baselines") == 0) {
		STEADY_ASSERT_BASELINE("strict", use_pool());
		STEADY_ASSERT_BASELINE_WITHIN("lenient", 7.5, use_pool());
	}
	return 0;
}
