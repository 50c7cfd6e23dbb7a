/* Print the folded stacks of a region that returns from the function in which it began. */
#include <steadycount/profile.h>

#include "spin.h"

static struct steady_set *set;

WHOLE void work(long turns)
{
	spin(turns);
	STAY();
}

WHOLE void begin(void)
{
	steady_start(set);
	work(10);
	STAY();
}

int main(void)
{
	struct steady_options options = { .size = sizeof(options), .stacks = true };
	struct steady_profile *profile;
	uint64_t count;

	set = steady_open("instructions", &options, NULL);
	for (int round = 0; round < 2; round++) {
		work(1000);
		begin();
		work(20);
		steady_stop(set);
	}
	profile = steady_profile_of(set, NULL);
	if (steady_count(set, "instructions", &count) || steady_profile_total(profile) != count)
		return 1;
	return steady_profile_write_folded(profile, 0, stdout) != 0;
}
