/* longjmp out of recursion, with ordinary calls and returns afterwards. */
#include <setjmp.h>

static jmp_buf target;
static volatile int entered, returned;

__attribute__((noinline)) static void descend(int depth, int jump)
{
	entered++;
	if (depth > 0)
		descend(depth - 1, jump);
	else if (jump)
		longjmp(target, 1);
	returned++;
}

int body(void)
{
	for (volatile int depth = 0; depth < 40; depth++) {
		if (!setjmp(target))
			descend(depth, 1);
		descend(depth, 0);
	}
	return entered != 40 * 41 || returned != 40 * 41 / 2;
}
