/*
 * Usage: spans [NAME=SIZE[xITERATIONS]]... Each argument is a span that counts down from SIZE.
 * A "!" after the size leaves it open.
 */
#include <stdlib.h>
#include <steadycount/span.h>
#include <string.h>

#include "work.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *equals = strrchr(argv[i], '='), *end;
		size_t size = strtoul(equals + 1, &end, 10);
		size_t iterations = *end == 'x' ? strtoul(end + 1, NULL, 10) : 1;

		*equals = '\0';
		STEADY_BEGIN(argv[i]);
		for (size_t done = 0; done < iterations; done++)
			planted(size);
		if (*end != '!')
			STEADY_END_N(iterations);
	}
	return 0;
}
