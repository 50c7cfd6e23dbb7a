/* The process ends while two threads are in the midst of their work. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

static atomic_long turns[2];

static void *work(void *counter)
{
	for (;;)
		++*(atomic_long *)counter;
	return NULL;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < 2; i++)
		pthread_create(&thread, NULL, work, &turns[i]);
	while (turns[0] < 10000 || turns[1] < 10000)
		sched_yield();
	return 0;
}
