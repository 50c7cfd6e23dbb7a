/* The slowest calls. Each gets the account that a median gets, as a group of one. */
#include "tools/cores/account.h"

#define LEAST_LISTED 10
#define MOST_LISTED 100
#define JITTER_NS 1000 /* any call may take this much longer */

static bool stands_out(const struct steady_sample *sample, const struct account *typical)
{
	return sample->ns > 2 * typical->calls->median_ns + JITTER_NS;
}

/* Keep the list in order. Its last entry is spare, and takes the call that drops out. */
static void rank(const struct result *result, size_t index, struct steady_slow_call *list)
{
	const struct steady_sample *sample = steady_cores_sample(&result->shown, index);
	size_t at = MOST_LISTED;

	if (sample->phase >= CALL_PHASES)
		return;
	for (; at && (!list[at - 1].sample || list[at - 1].sample->ns < sample->ns); at--)
		list[at] = list[at - 1];
	list[at] = (struct steady_slow_call){ sample,
					      .label = steady_cores_label(&result->shown, index) };
}

/* @phases are the accounts of the call's core. Return: whether it took far longer than is usual. */
static bool explain_call(struct result *result, struct slow_call *call,
			 const struct account *phases)
{
	const struct account *own = &phases[call->shown.sample->phase];
	const struct account *warm =
		phases[STEADY_PHASE_WARM].calls ? &phases[STEADY_PHASE_WARM] : own;
	struct account account;

	call->alone = (struct steady_calls){ .samples = &call->shown.sample, .count = 1 };
	call->shown.calls = &call->alone;
	call->shown.stands_out = stands_out(call->shown.sample, own);
	if (summarise_group(result, own->core, &call->alone) < 0)
		return false;
	account_open(result, &account, own->core, &call->alone);
	account_on_cpu(result, &account, account_faults(warm) ? NULL : warm);
	account.reference = warm;
	account_compare(result, &account);
	call->shown.finding_count = account_conclude(result, &account, call->findings);
	return stands_out(call->shown.sample, warm);
}

void explain_slowest(struct result *result, const struct account *accounts)
{
	struct steady_slow_call list[MOST_LISTED + 1] = { 0 };

	for (size_t i = 0; i < result->shown.sample_count; i++)
		rank(result, i, list);
	result->slowest = result_allocate(result, MOST_LISTED * sizeof(*result->slowest));
	for (size_t i = 0; result->slowest && i < MOST_LISTED && list[i].sample; i++) {
		size_t core = result_core_position(result, (int)list[i].sample->cpu);

		result->slowest[i].shown = list[i];
		if (explain_call(result, &result->slowest[i], &accounts[core * CALL_PHASES]) ||
		    i < LEAST_LISTED)
			result->slow_count = i + 1;
	}
}

const struct steady_slow_call *steady_cores_slowest(const struct steady_cores *cores, size_t index)
{
	const struct result *result = (const struct result *)cores;

	return index < result->slow_count ? &result->slowest[index].shown : NULL;
}

const struct steady_finding *steady_slow_call_finding(const struct steady_slow_call *call,
						      size_t index)
{
	return index < call->finding_count ? &((const struct slow_call *)call)->findings[index]
					   : NULL;
}
