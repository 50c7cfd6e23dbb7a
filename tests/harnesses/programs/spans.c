/* Spans of known numbers of no-ops. */
#include <steadycount/span.h>

#define NOPS(count) __asm__ volatile(".rept " #count "\nnop\n.endr")

int main(void)
{
	STEADY_BEGIN("outer");
	NOPS(300);
	STEADY_PAUSE();
	NOPS(5000);
	STEADY_RESUME();
	STEADY_BEGIN("inner");
	NOPS(4000);
	STEADY_END_N(4);
	STEADY_END();
	return 0;
}
