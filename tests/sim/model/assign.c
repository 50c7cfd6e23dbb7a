/* Which counter each event gets. Like the kernel's, this is greedy and not a maximum matching. */
#include "model.h"

#define FIXED_BIT(n) (1ULL << (FIXED + (n)))
#define AMD_PAIRED_SELECT 0x03

struct attempt {
	struct sim_event **events;
	int count;
	uint64_t allowed[MAX_ON_CPU];
	int chosen[MAX_ON_CPU];
	int general_limit;
};

static bool corrupts(const struct sim_event *event)
{
	return (event->raw & 0xff) >= 0xd0 && (event->raw & 0xff) <= 0xd3;
}

static bool is_paired(const struct sim_event *event)
{
	return event->core->amd && (event->raw & 0xf000000ffULL) == AMD_PAIRED_SELECT;
}

static uint64_t footprint(const struct sim_event *event, int counter)
{
	return (is_paired(event) ? 3ULL : 1ULL) << counter;
}

static uint64_t allowed_counters(const struct sim_event *event)
{
	const struct core_model *core = event->core;
	uint64_t general = (1ULL << core->general) - 1;

	if (core->amd)
		return is_paired(event) ? general & 0x55 : general;
	/* Each metric is a byte of one register, which counts as further fixed counters. */
	if (machine_is_metric(event))
		return FIXED_BIT(16 + (event->raw >> 8 & 7));
	switch (event->raw) {
	case 0x00c0:
		return general | FIXED_BIT(0);
	case 0x003c:
		return general | FIXED_BIT(1);
	case 0x0300:
		return FIXED_BIT(2);
	case 0x0400:
		return core->fixed > 3 ? FIXED_BIT(3) : general;
	default:
		break;
	}
	for (const struct constraint *row = core->constraints; row->mask; row++)
		if ((event->raw & row->mask) >= row->first && (event->raw & row->mask) <= row->last)
			return general & row->counters;
	return general;
}

/* There are two offcore registers, and events with equal filters share one. */
static bool filters_fit(const struct attempt *attempt)
{
	uint64_t held[2] = { 0 };

	for (int i = 0; i < attempt->count; i++) {
		uint64_t filter = attempt->events[i]->filter;

		if (!filter || filter == held[0] || filter == held[1])
			continue;
		if (held[1])
			return false;
		held[held[0] != 0] = filter;
	}
	return true;
}

/* The sibling's corrupting event is on counter 0. */
static void apply_erratum(struct attempt *attempt)
{
	bool halved = world.sibling_corrupts;

	for (int i = 0; i < attempt->count; i++) {
		halved |= corrupts(attempt->events[i]);
		if (world.sibling_corrupts)
			attempt->allowed[i] &= ~1ULL;
	}
	if (halved)
		attempt->general_limit /= 2;
}

static bool keep_previous(struct attempt *attempt)
{
	uint64_t used = 0;

	for (int i = 0; i < attempt->count; i++) {
		int counter = attempt->events[i]->counter;

		if (counter < 0 || !(attempt->allowed[i] >> counter & 1) ||
		    (used & footprint(attempt->events[i], counter)))
			return false;
		used |= footprint(attempt->events[i], counter);
		attempt->chosen[i] = counter;
	}
	return true;
}

/* A fixed counter if one is free, else the lowest general one. Return: -1 if none is. */
static int choose(const struct attempt *attempt, int index, uint64_t used)
{
	for (int step = 0; step < 64; step++) {
		int counter = (FIXED + step) % 64;

		if ((attempt->allowed[index] >> counter & 1) &&
		    !(used & footprint(attempt->events[index], counter)))
			return counter;
	}
	return -1;
}

static bool assign_by_weight(struct attempt *attempt)
{
	uint64_t used = 0;

	for (int weight = 0; weight <= MAX_ON_CPU; weight++) {
		for (int i = 0; i < attempt->count; i++) {
			if (__builtin_popcountll(attempt->allowed[i]) != weight)
				continue;
			attempt->chosen[i] = choose(attempt, i, used);
			if (attempt->chosen[i] < 0)
				return false;
			used |= footprint(attempt->events[i], attempt->chosen[i]);
		}
	}
	return __builtin_popcount((uint32_t)used) <= attempt->general_limit;
}

bool assign_counters(struct sim_event **events, int count, bool validation)
{
	struct attempt attempt = { .events = events, .count = count };

	if (!count)
		return true;
	if (count > events[0]->core->general + events[0]->core->fixed || !filters_fit(&attempt))
		return false;
	attempt.general_limit = events[0]->core->general;
	for (int i = 0; i < count; i++)
		attempt.allowed[i] = allowed_counters(events[i]);
	if (world.machine->erratum && !validation)
		apply_erratum(&attempt);
	if (!keep_previous(&attempt) && !assign_by_weight(&attempt))
		return false;
	for (int i = 0; i < count && !validation; i++)
		events[i]->counter = attempt.chosen[i];
	return true;
}
