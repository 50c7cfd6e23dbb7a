/* PROGRAM NAME before|after: run one side of a pair. Both sides of each do the same job. */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "require.h"

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define HIDE(value) __asm__ volatile("" : "+r"(value))

static struct pair {
	const char *name;
	void (*run)(bool after);
} pairs[64];
static int pair_count;

#define PAIR(function)                                                \
	static void function(bool after);                             \
	__attribute__((constructor)) static void add_##function(void) \
	{                                                             \
		pairs[pair_count].name = #function;                   \
		pairs[pair_count++].run = function;                   \
	}                                                             \
	static void function(bool after)

static inline uint32_t next_random(void)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return state >> 32;
}

int main(int argc, char **argv)
{
	int chosen = 0;

	REQUIRE(argc == 3);
	while (strcmp(pairs[chosen].name, argv[1]) != 0)
		REQUIRE(++chosen < pair_count);
	pairs[chosen].run(!strcmp(argv[2], "after"));
}
