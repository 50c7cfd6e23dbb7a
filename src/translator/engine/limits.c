#include "translator/engine/limits.h"

#include <sys/resource.h>

/* A hard limit cannot be raised again, so it leaves room for the largest cache from the start. */
#define HARD_ALLOWANCE (8 * GiB)

static const unsigned resources[MEMORY_LIMITS] = { RLIMIT_AS, RLIMIT_DATA };

struct memory_limit memory_limits[MEMORY_LIMITS];
static bool any_finite;

static uint64_t plus(uint64_t limit, uint64_t more)
{
	return limit + more < limit ? RLIM_INFINITY : limit + more;
}

static bool equal(struct limit a, struct limit b)
{
	return a.soft == b.soft && a.hard == b.hard;
}

static long refresh(int index)
{
	struct memory_limit *limit = &memory_limits[index];
	struct limit now;
	long result = sys(SYS_prlimit64, 0, resources[index], NULL, &now);

	if (result == 0 && !equal(now, limit->real))
		limit->shown = limit->real = now;
	return result;
}

static long set(int index, struct limit shown, struct limit real)
{
	long result = sys(SYS_prlimit64, 0, resources[index], &real, NULL);

	if (result == 0)
		memory_limits[index] = (struct memory_limit){ shown, real };
	return result;
}

static struct limit with_room(struct limit shown, uint64_t hard, size_t size)
{
	return (struct limit){ smaller(plus(shown.soft, memory_total() + size), hard), hard };
}

void limits_start(void)
{
	for (int i = 0; i < MEMORY_LIMITS; i++)
		any_finite |= refresh(i) == 0 && memory_limits[i].real.soft != RLIM_INFINITY;
}

void limits_make_room(size_t size)
{
	for (int i = 0; any_finite && i < MEMORY_LIMITS; i++) {
		const struct memory_limit *limit = &memory_limits[i];

		if (limit->real.soft != RLIM_INFINITY && refresh(i) == 0)
			set(i, limit->shown, with_room(limit->shown, limit->real.hard, size));
	}
}

bool limits_are_raised(void)
{
	for (int i = 0; i < MEMORY_LIMITS; i++)
		if (!equal(memory_limits[i].shown, memory_limits[i].real))
			return true;
	return false;
}

void limits_restore(void)
{
	for (int i = 0; i < MEMORY_LIMITS; i++)
		if (!equal(memory_limits[i].shown, memory_limits[i].real) && refresh(i) == 0)
			sys(SYS_prlimit64, 0, resources[i], &memory_limits[i].shown, NULL);
}

bool limits_cover(unsigned resource)
{
	return (resource == RLIMIT_AS || resource == RLIMIT_DATA) &&
	       refresh(resource == RLIMIT_DATA) == 0;
}

/* Only the kernel knows whether a process may raise a hard limit, so it is asked to do so too. */
static long change(int index, struct limit wanted)
{
	const struct memory_limit *limit = &memory_limits[index];
	uint64_t hard = plus(wanted.hard, memory_total() + HARD_ALLOWANCE);

	if (wanted.soft > wanted.hard)
		return -EINVAL;
	if (wanted.hard <= limit->shown.hard)
		hard = smaller(hard, limit->real.hard);
	else
		hard = larger(hard, plus(limit->real.hard, 1));
	any_finite = true;
	return set(index, wanted, with_room(wanted, hard, 0));
}

long limits_exchange(unsigned resource, const struct limit *wanted, struct limit *old)
{
	int index = resource == RLIMIT_DATA;
	struct limit previous = memory_limits[index].shown;
	long result = 0;

	if (wanted)
		result = user_readable(wanted, sizeof(*wanted)) ? change(index, *wanted) : -EFAULT;
	/* The kernel writes there first, to find out whether it can be written. */
	if (result == 0 && old && (result = sys(SYS_prlimit64, 0, resource, NULL, old)) == 0)
		*old = previous;
	return result;
}
