/* A program in which each -DCHANGE makes one function slower in a different way. */
#include <stdlib.h>
#include <string.h>

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define OUT_OF_LINE __attribute__((noinline))
#define ROUNDS 10000
#ifndef CHANGE
#define CHANGE NONE
#endif

enum change {
	NONE,
	INLINED_ALLOCATES,
	CALLS_MORE,
	LOOPS_LONGER,
	CALLS_ANOTHER,
	SCANS_MORE,
	RECURSES_DEEPER,
};

#ifdef RENAMED
#define checksum digest
#endif

static char text[4001];

static inline __attribute__((always_inline)) long number(const char *digits)
{
	if (CHANGE == INLINED_ALLOCATES) {
		char *copy = malloc(16);

		KEEP(copy);
		free(copy);
	}
	return digits[0];
}

static OUT_OF_LINE void checksum(void)
{
	for (int i = 0; i < 100; i++)
		KEEP(i);
}

static OUT_OF_LINE void store(void)
{
	char *node = malloc(16);

	KEEP(node);
	free(node);
	checksum();
}

/* More small functions than a baseline keeps. */
#define TEN(each, n)                                                                            \
	each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) \
		each(n##8) each(n##9)
#define HELPERS(each) \
	TEN(each, 1)  \
	TEN(each, 2) TEN(each, 3) TEN(each, 4) TEN(each, 5) TEN(each, 6) TEN(each, 7) TEN(each, 8)
#define DEFINE(n)                               \
	static OUT_OF_LINE void helper##n(void) \
	{                                       \
		KEEP(n);                        \
		KEEP((n) + 1);                  \
		KEEP((n) + 2);                  \
	}
#define CALL(n) helper##n();
#ifdef WITH_HELPERS
HELPERS(DEFINE)
#endif

static OUT_OF_LINE void lookup(void)
{
#ifdef WITH_HELPERS
	HELPERS(CALL)
#endif
	for (int i = 0; i < (CHANGE == LOOPS_LONGER ? 60 : 20); i++)
		KEEP(i);
	if (CHANGE == CALLS_ANOTHER)
		checksum();
	KEEP(0);
}

static OUT_OF_LINE void measure(void)
{
	const char *start = text + (CHANGE == SCANS_MORE ? 0 : 3990);

	KEEP(start);
	KEEP(strlen(start));
}

static OUT_OF_LINE void descend(int depth)
{
	if (depth < (CHANGE == RECURSES_DEEPER ? 30 : 5))
		descend(depth + 1);
	KEEP(depth);
}

static OUT_OF_LINE long parse(const char *input)
{
	long value = number(input);

	store();
	if (CHANGE == CALLS_MORE)
		store();
	lookup();
	measure();
	descend(0);
	return value;
}

int main(int argc, char **argv)
{
	memset(text, 'a', sizeof(text) - 1);
	for (int i = 0; i < ROUNDS; i++)
		KEEP(parse(argv[0]));
	return 0;
}
