/* The library's own threads. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Start a thread that takes none of the program's signals. Return: whether it started. */
static inline bool thread_start_quiet(pthread_t *thread, void *(*body)(void *), void *argument)
{
	sigset_t all, before;
	bool started;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	started = pthread_create(thread, NULL, body, argument) == 0;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return started;
}

/* Unlike pthread_join(), this is not a point at which the caller can be cancelled. */
static inline void thread_await(pthread_t thread)
{
	int state;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
	pthread_join(thread, NULL);
	pthread_setcancelstate(state, NULL);
}

#endif
