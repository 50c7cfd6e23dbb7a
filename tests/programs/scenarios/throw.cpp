#include <steadycount.h>

[[gnu::noinline]] static void start_then_throw(steady_set *set)
{
	steady_start(set);
	throw 1;
}

extern "C" void start_and_throw(steady_set *set)
{
	try {
		start_then_throw(set);
	} catch (int) {
	}
}
