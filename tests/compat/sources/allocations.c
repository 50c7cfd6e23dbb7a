/* A little work on two threads, for builds whose sanitizers lay claim to most addresses. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *copy(void *text)
{
	return strdup(text);
}

int main(void)
{
	pthread_t thread;
	void *text;

	if (pthread_create(&thread, NULL, copy, "copied") || pthread_join(thread, &text))
		return 1;
	puts(text);
	free(text);
	return 0;
}
