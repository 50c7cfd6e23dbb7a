#include "perf/packing.h"

#include <errno.h>
#include <stdlib.h>

#include "events/metrics.h"
#include "perf/trial.h"

#define PLENTY 4 /* an event with this many counters to choose from has no special need */

/* Events that go into a group together, chained through packing.next. */
struct bundle {
	int first, size;
	int choice; /* how many counters its most constrained event can use */
	bool plain; /* one ordinary event */
};

struct packing {
	const struct event_list *list;
	const bool *wanted;
	unsigned max_counters;
	struct group_position *positions;
	struct group pinned; /* the counters that every other group runs beside */
	/* For each event: the first of its bundle, and the next in it or -1. */
	int *head, *next;
	/* For each group: the choice of the last plain bundle that did not fit in it. */
	int *refused;
};

static bool fits(const struct group *group, unsigned max_counters)
{
	for (int pmu = 0; max_counters && pmu < PMUS_MAX_CORE; pmu++)
		if (group_size_on(group, pmu) > (int)max_counters)
			return false;
	return trial_fits(group);
}

static bool fits_beside_pinned(const struct packing *packing, const struct group *group)
{
	struct group both = *group;

	if (!fits(group, packing->max_counters))
		return false;
	if (group_is_pinned(group) || !packing->pinned.count)
		return true;
	for (int i = 0; i < packing->pinned.count && both.count < GROUP_MAX; i++)
		both.counters[both.count++] = packing->pinned.counters[i];
	return trial_fits(&both);
}

bool packing_add(struct group *group, const struct event *event, unsigned max_counters,
		 int members[EVENT_MAX_TERMS])
{
	struct group larger = *group;

	if (!group_add(&larger, event, event->modes, members) || !fits(&larger, max_counters))
		return false;
	*group = larger;
	return true;
}

bool packing_needs_offcore(const struct event *event)
{
	for (int pmu = 0; pmu < pmus_core()->count; pmu++) {
		const struct event_code *code = &event->terms[0].codes[pmu];
		uint8_t low = code->config & 0xff;

		if (!event->term_count || !code->valid ||
		    pmus_core()->pmus[pmu].vendor != PMU_INTEL)
			continue;
		if (code->type == PERF_TYPE_HW_CACHE
			    ? low == PERF_COUNT_HW_CACHE_LL || low == PERF_COUNT_HW_CACHE_NODE
			    : code->config1 &&
				      (low == 0xb7 || low == 0xbb || low == 0x2a || low == 0x2b))
			return true;
	}
	return false;
}

static bool add_chain(const struct packing *packing, struct group *group, int first)
{
	for (int i = first; i >= 0; i = packing->next[i]) {
		const struct event *event = &packing->list->events[i];

		if (!group_add(group, event, event->modes, packing->positions[i].members))
			return false;
	}
	return true;
}

/* Join the bundles of events @a and @b, if they fit in one group. */
static void join(struct packing *packing, int a, int b)
{
	struct group group = { .kind = EVENT_HARDWARE };
	int first = packing->head[a], second = packing->head[b], last = first;

	if (!packing->wanted[a] || !packing->wanted[b] || first == second ||
	    !add_chain(packing, &group, first) || !add_chain(packing, &group, second) ||
	    !fits_beside_pinned(packing, &group))
		return;
	while (packing->next[last] >= 0)
		last = packing->next[last];
	packing->next[last] = second;
	for (int i = second; i >= 0; i = packing->next[i])
		packing->head[i] = first;
}

static int join_related(struct packing *packing)
{
	const struct event_list *list = packing->list;
	struct metric_match *matches = calloc(list->count, sizeof(*matches));

	if (!matches)
		return -ENOMEM;
	for (int i = 0, previous = -1; i < list->count; i++) {
		if (!packing->wanted[i] || list->events[i].group < 0)
			continue;
		if (previous >= 0 && list->events[previous].group == list->events[i].group)
			join(packing, previous, i);
		previous = i;
	}
	for (int i = 0, count = metrics_match(list, matches); i < count; i++)
		join(packing, matches[i].denominator, matches[i].numerator);
	free(matches);
	return 0;
}

static int choice_of(const struct event *event)
{
	struct group group = { .kind = EVENT_HARDWARE };
	int members[EVENT_MAX_TERMS], least = GROUP_MAX;

	/* Copies of one offcore event share a register, so a trial would not show the limit. */
	if (packing_needs_offcore(event))
		return OFFCORE_REGISTERS;
	group_add(&group, event, event->modes, members);
	for (int pmu = 0; pmu < pmus_core()->count; pmu++) {
		int capacity = trial_capacity(&group.counters[0], pmu);

		least = capacity < least ? capacity : least;
	}
	return least;
}

/* A generic event may have a fixed counter, and a sum or a flagged event follows other rules. */
static bool is_plain(const struct event *event)
{
	for (int pmu = 0; pmu < pmus_core()->count; pmu++)
		if (!event->terms[0].codes[pmu].valid ||
		    event->terms[0].codes[pmu].type == PERF_TYPE_HARDWARE)
			return false;
	return event->term_count == 1 && !event->flags;
}

static struct bundle describe(const struct packing *packing, int first)
{
	struct bundle bundle = { .first = first, .choice = GROUP_MAX };

	for (int i = first; i >= 0; i = packing->next[i]) {
		int choice = choice_of(&packing->list->events[i]);

		bundle.choice = choice < bundle.choice ? choice : bundle.choice;
		bundle.size += packing->list->events[i].term_count;
	}
	bundle.plain = bundle.size == 1 && bundle.choice >= PLENTY &&
		       is_plain(&packing->list->events[first]);
	return bundle;
}

static int most_constrained_first(const void *left, const void *right)
{
	const struct bundle *a = left, *b = right;

	if (a->choice != b->choice)
		return a->choice - b->choice;
	return a->size != b->size ? b->size - a->size : a->first - b->first;
}

static int place_bundle(const struct packing *packing, const struct bundle *bundle,
			struct group_list *groups)
{
	int index = 0;

	for (; index < groups->count; index++) {
		struct group larger;

		if (bundle->plain && packing->refused[index] == bundle->choice)
			continue;
		larger = groups->groups[index];
		if (add_chain(packing, &larger, bundle->first) &&
		    fits_beside_pinned(packing, &larger)) {
			groups->groups[index] = larger;
			break;
		}
		if (bundle->plain)
			packing->refused[index] = bundle->choice;
	}
	if (index == groups->count) {
		if (!group_list_append(groups, EVENT_HARDWARE))
			return -ENOMEM;
		add_chain(packing, &groups->groups[index], bundle->first);
	}
	for (int i = bundle->first; i >= 0; i = packing->next[i])
		packing->positions[i].group = index;
	return 0;
}

static int split(struct packing *packing, struct bundle *bundles, struct group_list *groups)
{
	int count = 0, result;

	for (int i = 0; i < packing->list->count; i++) {
		packing->head[i] = i;
		packing->next[i] = -1;
	}
	result = join_related(packing);
	for (int i = 0; !result && i < packing->list->count; i++)
		if (packing->wanted[i] && packing->head[i] == i)
			bundles[count++] = describe(packing, i);
	qsort(bundles, count, sizeof(*bundles), most_constrained_first);
	for (int i = 0; !result && i < count; i++)
		result = place_bundle(packing, &bundles[i], groups);
	return result;
}

/* Return: whether all the events are now in @group. */
static bool take_all(const struct packing *packing, struct group *group)
{
	for (int i = 0; i < packing->list->count; i++) {
		const struct event *event = &packing->list->events[i];

		if (!packing->wanted[i])
			continue;
		packing->positions[i].group = 0;
		if (!group_add(group, event, event->modes, packing->positions[i].members))
			return false;
	}
	return fits(group, packing->max_counters);
}

static void gather_pinned(struct packing *packing)
{
	int members[EVENT_MAX_TERMS];

	for (int i = 0; i < packing->list->count; i++) {
		const struct event *event = &packing->list->events[i];

		if (packing->wanted[i] && (event->flags & EVENT_PINNED))
			group_add(&packing->pinned, event, event->modes, members);
	}
}

int packing_split(const struct event_list *list, const bool *wanted, unsigned max_counters,
		  bool together, struct group_list *groups, struct group_position *positions)
{
	struct packing packing = {
		.list = list, .wanted = wanted, .max_counters = max_counters, .positions = positions
	};
	struct group *group = group_list_append(groups, EVENT_HARDWARE);
	struct bundle *bundles;
	int *numbers, result = -ENOMEM;

	if (!group)
		return -ENOMEM;
	if (take_all(&packing, group))
		return 0;
	groups->count = 0;
	if (together)
		gather_pinned(&packing);
	bundles = calloc(list->count, sizeof(*bundles));
	numbers = calloc(list->count, 3 * sizeof(*numbers));
	if (bundles && numbers) {
		packing.head = numbers;
		packing.next = numbers + list->count;
		packing.refused = packing.next + list->count;
		result = split(&packing, bundles, groups);
	}
	free(bundles);
	free(numbers);
	return result;
}
