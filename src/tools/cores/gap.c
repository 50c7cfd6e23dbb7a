/*
 * The running time of a call beyond its reference's. It goes to those causes that have evidence of
 * their own, each up to the amount that its evidence can bear.
 */
#include "tools/cores/account.h"

#include "host/host.h"

#include <string.h>

#define LEAST_FLUSH_NS 500 /* any call pays nearly this for its own code and stack */
#define FLUSH_COST_SPREAD 2
#define LEAST_SIBLING_TICKS 4

const struct miss_event miss_events[] = {
	{ EVENT_CACHE_MISSES, 100 },
	{ EVENT_ICACHE_MISSES, 20 },
	{ EVENT_ITLB_MISSES, 30 },
	{ EVENT_DTLB_MISSES, 30 },
	{ NULL, 0 },
};

/* Whether three calls in four here run for longer than three in four of the reference's. */
static bool beyond_noise(const struct account *account)
{
	const struct account *reference = account->reference;
	double low = account->running - (account->on_cpu.median - account->on_cpu.low);

	return low > reference->running + (reference->on_cpu.high - reference->on_cpu.median);
}

static void claim(struct account *account, enum time_cause cause, double most)
{
	double ns = most > 0 ? lesser(most, account->gap) : 0;

	account->parts[cause] += ns;
	account->gap -= ns;
}

static void claim_work(struct account *account)
{
	const struct account *reference = account->reference;
	double ratio = figure_ratio(account->calls->instructions, reference->calls->instructions);

	if (ratio >= LEAST_RATIO)
		claim(account, CAUSE_DIFFERENT_WORK, reference->running * (ratio - 1));
}

static void claim_core_type(struct account *account)
{
	const struct core_facts *own = &account->core->facts,
				*other = &account->reference->core->facts;
	double ratio = figure_ratio(other->capacity, own->capacity);

	/* Intel's hybrids often give no capacities, or equal ones, but name their faster kind. */
	if (strcmp(own->type, "cpu_core") == 0 && strcmp(other->type, "cpu_core") != 0)
		return;
	/* A capacity is an average over kinds of code, so another kind may be slower by more. */
	if (strcmp(own->type, other->type) != 0 && !(ratio < 1))
		claim(account, CAUSE_SLOWER_CORE, account->gap);
	else if (ratio >= LEAST_RATIO)
		claim(account, CAUSE_SLOWER_CORE, account->reference->running * (ratio - 1));
}

static void claim_frequency(struct account *account)
{
	const struct account *reference = account->reference;
	double ratio = account->ghz / reference->ghz;

	if (isnan(ratio) && is_warm(account))
		ratio = figure_ratio(reference->core->facts.arithmetic_ns,
				     account->core->facts.arithmetic_ns);
	account->frequency_ratio = ratio;
	if (ratio * LEAST_RATIO < 1)
		claim(account, CAUSE_LOW_FREQUENCY, account->running * (1 - ratio));
}

static void claim_idle(struct account *account)
{
	const struct core_facts *facts = &account->core->facts;
	uint64_t entries = 0;

	for (size_t i = facts->idle_state_count; i-- > 0 && !account->idle_state;) {
		const struct idle_state *state = &facts->idle_states[i];

		if (state->latency_us > DEEP_IDLE_US && known(state->entries[STEADY_PHASE_IDLE]))
			entries += state->entries[STEADY_PHASE_IDLE];
		if (2 * entries > account->core->groups[STEADY_PHASE_IDLE].count)
			account->idle_state = state;
	}
	if (account->idle_state)
		claim(account, CAUSE_DEEP_IDLE, account->gap);
}

static double flush_penalty(const struct result *result, const struct core *core)
{
	return group_on_cpu(result, &core->groups[STEADY_PHASE_EVICTED]).low -
	       group_on_cpu(result, &core->groups[STEADY_PHASE_REWARMED]).median;
}

static double extra_misses_ns(const struct result *result, const struct account *account)
{
	double ns = NAN;

	for (const struct miss_event *event = miss_events; event->name; event++) {
		double extra = account_event(result, account, event->name) -
			       account_event(result, account->reference, event->name);

		if (!isnan(extra))
			ns = greater(ns, 0) + greater(0, extra) * event->most_ns;
	}
	return ns;
}

static void claim_caches(const struct result *result, struct account *account)
{
	account->misses_ns = extra_misses_ns(result, account);
	account->flush_ns = flush_penalty(result, account->reference->core);
	if (account_matters(account, account->misses_ns)) {
		claim(account, CAUSE_COLD_CACHES, account->misses_ns);
		return;
	}
	account->misses_ns = NAN;
	/* If a flush slows this core's warm calls as it does the other's, they were not cold. */
	if (account->flush_ns < LEAST_FLUSH_NS || !account_matters(account, account->flush_ns) ||
	    (is_warm(account) && flush_penalty(result, account->core) > account->flush_ns / 2))
		return;
	claim(account, CAUSE_COLD_CACHES,
	      account->gap <= FLUSH_COST_SPREAD * account->flush_ns ? account->gap
								    : account->flush_ns);
}

static void claim_sibling(struct account *account)
{
	const struct core *core = account->core, *other = account->reference->core;

	if (core->shown.sibling_busy >= 0.5 && core->facts.sibling_ticks >= LEAST_SIBLING_TICKS &&
	    !(other->shown.sibling_busy >= core->shown.sibling_busy - 0.25))
		claim(account, CAUSE_BUSY_SIBLING, account->reference->running);
}

void account_compare(const struct result *result, struct account *account)
{
	const struct steady_calls *calls = account->calls;
	const struct account *reference = account->reference;
	double gap = account->running - reference->running;

	/* Time that only one side's counters can tell apart is no difference between them. */
	if (isnan(account->kernel) != isnan(reference->kernel) ||
	    isnan(account->not_running) != isnan(reference->not_running))
		gap = lesser(gap, account->on_cpu.median - reference->on_cpu.median);
	account->gap = greater(0, gap);
	account->calls->base_ns = (uint64_t)(account->running - account->gap);
	/* An instruction count is exact, so it needs no margin. */
	claim_work(account);
	if (!beyond_noise(account))
		return;
	if (known(calls->moves) && 2 * calls->moves > calls->count)
		claim(account, CAUSE_MIGRATION, account->gap);
	claim_core_type(account);
	claim_frequency(account);
	if (account->phase == STEADY_PHASE_IDLE)
		claim_idle(account);
	claim_caches(result, account);
	claim_sibling(account);
}
