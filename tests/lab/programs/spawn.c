/* spawn children|threads COUNT TURNS: each runs 2 * TURNS instructions, one after another. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hardware/work.h"

static void *spin(void *turns)
{
	work_spin(strtoull(turns, NULL, 10));
	return NULL;
}

static int run_thread(char *turns)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, spin, turns) || pthread_join(thread, NULL);
}

static int run_child(char *turns)
{
	pid_t child = fork();

	if (!child) {
		spin(turns);
		_exit(0);
	}
	return child < 0 || waitpid(child, NULL, 0) != child;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		return 2;
	for (long count = strtol(argv[2], NULL, 10); count > 0; count--)
		if (strcmp(argv[1], "threads") == 0 ? run_thread(argv[3]) : run_child(argv[3]))
			return 1;
	return 0;
}
