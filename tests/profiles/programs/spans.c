#include <steadycount/span.h>

#include "spin.h"

WHOLE void work(long turns)
{
	spin(turns);
	STAY();
}

int main(void)
{
	work(1000);
	STEADY_BEGIN("outer");
	work(100);
	STEADY_BEGIN("inner");
	work(10);
	STEADY_END_N(5);
	STEADY_END();
	return 0;
}
