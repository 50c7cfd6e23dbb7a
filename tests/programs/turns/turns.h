/* Programs that wait in every way. Each checks itself, and prints only what turns should fix. */
#ifndef TESTS_TURNS_H
#define TESTS_TURNS_H

#include "check.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND 1000000LL

struct turns_case {
	const char *name;
	void (*run)(void);
};

#define CASE(name)                                                                           \
	static void name(void);                                                              \
	static const struct turns_case case_##name                                           \
		__attribute__((used, section("turns_cases"), aligned(8))) = { #name, name }; \
	static void name(void)

extern const char *case_argument;

static inline int64_t now_on(clockid_t clock)
{
	struct timespec time;

	CHECK(clock_gettime(clock, &time) == 0);
	return time.tv_sec * 1000 * MILLISECOND + time.tv_nsec;
}

static inline int64_t now(void)
{
	return now_on(CLOCK_MONOTONIC);
}

static inline struct timespec time_of(int64_t ns)
{
	return (struct timespec){ ns / (1000 * MILLISECOND), ns % (1000 * MILLISECOND) };
}

static inline void work(long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}

static inline void relax(void)
{
#ifdef __x86_64__
	__builtin_ia32_pause();
#else
	__asm__ volatile("yield");
#endif
}

static inline pthread_t start(void *(*function)(void *), void *argument)
{
	pthread_t thread;

	CHECK(pthread_create(&thread, NULL, function, argument) == 0);
	return thread;
}

static inline void join(pthread_t thread)
{
	CHECK(pthread_join(thread, NULL) == 0);
}

/* Return: the child's status. */
static inline int reap(pid_t child)
{
	int status;

	CHECK(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	return status;
}

static inline void handle(int number, void (*handler)(int), int flags)
{
	CHECK(sigaction(number, &(struct sigaction){ .sa_handler = handler, .sa_flags = flags },
			NULL) == 0);
}

#endif
