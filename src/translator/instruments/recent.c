#include "translator/instruments/recent.h"

#define FIRST_RUNS 128
#define MOST_RUNS 32768

static bool make_table(struct recent *recent, size_t count)
{
	struct recent_run *runs = memory_allocate(count * sizeof(*runs));

	if (!runs)
		return false;
	recent_free(recent);
	*recent = (struct recent){ .runs = runs, .mask = count - 1 };
	return true;
}

bool recent_init(struct recent *recent)
{
	return make_table(recent, FIRST_RUNS);
}

void recent_free(struct recent *recent)
{
	memory_free(recent->runs, (recent->mask + 1) * sizeof(*recent->runs));
}

void recent_add(struct recent *recent, const struct recent_run *run)
{
	size_t count = recent->mask + 1;

	/* A larger table pays for its pages only after many misses. */
	if (++recent->misses == 64 * count && count < MOST_RUNS)
		make_table(recent, 4 * count);
	*recent_entry(recent, run->key >> PATH_BITS, run->key % (1U << PATH_BITS), run->to) = *run;
}
