/* Threads, cancellation, a timer and a child, through whichever C library this is built with. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t ticks;
static _Thread_local unsigned long state = 1;

static void tick(int signal)
{
	ticks++;
}

static void *mix(void *result)
{
	for (int i = 0; i < 1000000; i++)
		state = state * 6364136223846793005 + (state >> 33);
	*(unsigned long *)result = state;
	for (;;)
		pause();
	return NULL;
}

int main(void)
{
	char *argv[] = { "sh", "-c", "exit 7", NULL };
	unsigned long results[4];
	pthread_t threads[4];
	pid_t child;
	int status;

	signal(SIGALRM, tick);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 500 }, { 0, 500 } }, NULL);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, mix, &results[i]);
	while (ticks < 20)
		usleep(1000);
	for (int i = 0; i < 4; i++) {
		void *ending;

		pthread_cancel(threads[i]);
		pthread_join(threads[i], &ending);
		printf("%lu, cancelled %d\n", results[i], ending == PTHREAD_CANCELED);
	}
	if (posix_spawnp(&child, "sh", NULL, NULL, argv, argv + 3) || wait(&status) != child)
		return 1;
	printf("child %d\n", WEXITSTATUS(status));
	return 0;
}
