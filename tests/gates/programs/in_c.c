/* Usage: in_c CASE */
#include <steadycount/test.h>
#include <string.h>

#define CASE(name)                                                                    \
	static void name(void);                                                       \
	__attribute__((constructor)) static void choose_##name(int argc, char **argv) \
	{                                                                             \
		if (argc > 1 && strcmp(argv[1], #name) == 0)                          \
			chosen = name;                                                \
	}                                                                             \
	static void name(void)

static void (*chosen)(void) = abort;

#include "cases.h"

int main(void)
{
	chosen();
	return 0;
}
