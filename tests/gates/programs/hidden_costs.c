/* Usage: hidden_costs STRIDE BLOCKS WRITES. None of the three changes the instructions by much. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "work.h"

#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")
#define WORDS (1 << 22)

static unsigned words[WORDS];

static __attribute__((noinline)) void walk(size_t stride)
{
	size_t at = 0;

	for (int i = 0; i < WORDS / 16; i++)
		at = (at * stride + 1 + ((volatile unsigned *)words)[at]) % WORDS;
	KEEP(at);
}

static __attribute__((noinline)) void allocate(size_t blocks)
{
	static void *volatile last;

	while (blocks--)
		KEEP(last = malloc(8));
}

int main(int argc, char **argv)
{
	int fd = open("/dev/null", O_WRONLY);

	spin(1000000);
	walk(strtoul(argv[1], NULL, 10));
	allocate(strtoul(argv[2], NULL, 10));
	for (long left = strtol(argv[3], NULL, 10); left; left--)
		KEEP(write(fd, "", 1));
	return 0;
}
