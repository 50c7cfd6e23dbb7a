/* Usage: aligned OFFSET LENGTH CALLS. Take the length of a string at that offset in a page. */
#include <stdlib.h>
#include <string.h>

#include "work.h"

static char page[4096] __attribute__((aligned(4096)));

int main(int argc, char **argv)
{
	char *text = page + strtol(argv[1], NULL, 10);
	size_t (*volatile length)(const char *) = strlen;

	memset(text, 'a', strtoul(argv[2], NULL, 10));
	for (long left = strtol(argv[3], NULL, 10); left; left--) {
		length(text);
		spin(100);
	}
	return 0;
}
