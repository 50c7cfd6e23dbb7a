/* extremes NAME: two threads do little but the one thing for which turns cost most. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sem_t semaphores[2];
static int pipes[2][2];

static __attribute__((noinline)) unsigned long step(unsigned long value)
{
	__asm__ volatile("");
	return 3 * value + 1;
}

static void *loop(void *side)
{
	for (long n = 0; n < 200000000; n++)
		__asm__ volatile("");
	return side;
}

static void *calls(void *side)
{
	unsigned long value = 0;

	for (long n = 0; n < 40000000; n++)
		value = step(value);
	return value ? side : NULL;
}

static void *wakes(void *side)
{
	for (int n = 0; n < 20000; n++) {
		if (side)
			sem_wait(&semaphores[0]);
		sem_post(&semaphores[!!side]);
		if (!side)
			sem_wait(&semaphores[1]);
	}
	return side;
}

static void *bytes(void *side)
{
	char byte = 0;

	for (int n = 0; n < 20000; n++)
		if ((side && read(pipes[0][0], &byte, 1) != 1) ||
		    write(pipes[!!side][1], &byte, 1) != 1 ||
		    (!side && read(pipes[1][0], &byte, 1) != 1))
			exit(1);
	return side;
}

static void *nothing(void *side)
{
	return side;
}

static void *starts(void *side)
{
	pthread_t thread;

	for (int n = 0; n < 1500; n++)
		if (pthread_create(&thread, NULL, nothing, NULL) || pthread_join(thread, NULL))
			exit(1);
	return side;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void *(*run)(void *side);
	} all[] = { { "loop", loop },
		    { "calls", calls },
		    { "wakes", wakes },
		    { "bytes", bytes },
		    { "starts", starts } };
	pthread_t other;

	for (int i = 0; i < 2; i++)
		if (sem_init(&semaphores[i], 0, 0) || pipe(pipes[i]))
			return 1;
	for (size_t i = 0; argc > 1 && i < sizeof(all) / sizeof(*all); i++) {
		if (strcmp(argv[1], all[i].name) == 0 &&
		    pthread_create(&other, NULL, all[i].run, &other) == 0) {
			all[i].run(NULL);
			return pthread_join(other, NULL);
		}
	}
	return 1;
}
