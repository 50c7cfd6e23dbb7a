/* End the program unless a condition holds. */
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))
