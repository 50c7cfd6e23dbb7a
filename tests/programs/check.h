/* Checks that need no test framework, so that the programs stay small and run anywhere. */
#ifndef PROGRAMS_CHECK_H
#define PROGRAMS_CHECK_H

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define FAIL(format, ...) \
	(dprintf(STDOUT_FILENO, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), _exit(1))

#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s (errno %d)", #condition, errno))

#define CHECK_RANGE(value, low, high)                                                           \
	do {                                                                                    \
		long long value_ = (long long)(value);                                          \
		long long low_ = (long long)(low), high_ = (long long)(high);                   \
		if (value_ < low_ || value_ > high_)                                            \
			FAIL("%s is %lld, not from %lld to %lld", #value, value_, low_, high_); \
	} while (0)

#define CHECK_EQUAL(value, expected)                                                      \
	do {                                                                              \
		long long value_ = (long long)(value), expected_ = (long long)(expected); \
		if (value_ != expected_)                                                  \
			FAIL("%s is %lld, not %lld", #value, value_, expected_);          \
	} while (0)

/* End the program as skipped, for want of something that this machine lacks. */
#define SKIP_UNLESS(condition) \
	((condition) ? (void)0 : (dprintf(STDOUT_FILENO, "needs %s\n", #condition), _exit(77)))

#endif
