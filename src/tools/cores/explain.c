/* From samples to findings. */
#include "base/error.h"
#include "tools/cores/account.h"

static const struct account *fastest(const struct result *result, const struct account *accounts,
				     enum steady_phase phase)
{
	const struct account *best = NULL;

	for (size_t i = 0; i < result->shown.core_count; i++) {
		const struct account *account = &accounts[i * CALL_PHASES + phase];

		if (account->calls && (!best || account->running < best->running))
			best = account;
	}
	return best;
}

/* Return: the warm calls without faults that suit @warm's core best, or NULL. */
static const struct account *faultless_for(const struct result *result,
					   const struct account *accounts,
					   const struct account *warm)
{
	if (warm->calls && !account_faults(warm))
		return warm;
	for (size_t i = 0; i < result->shown.core_count; i++) {
		warm = &accounts[i * CALL_PHASES + STEADY_PHASE_WARM];
		if (warm->calls && !account_faults(warm))
			return warm;
	}
	return NULL;
}

static void explain(struct result *result, struct account *accounts)
{
	size_t count = result->shown.core_count * CALL_PHASES;
	const struct account *best[CALL_PHASES];

	for (size_t i = 0; i < count; i++)
		account_open(result, &accounts[i], result->cores[i / CALL_PHASES],
			     &result->cores[i / CALL_PHASES]->groups[i % CALL_PHASES]);
	for (size_t i = 0; i < count; i++)
		if (accounts[i].calls)
			account_on_cpu(
				result, &accounts[i],
				faultless_for(result, accounts,
					      &accounts[i - i % CALL_PHASES + STEADY_PHASE_WARM]));
	for (int phase = 0; phase < CALL_PHASES; phase++)
		best[phase] = fastest(result, accounts, phase);
	for (size_t i = 0; i < count; i++) {
		struct account *account = &accounts[i];
		const struct account *warm = &accounts[i - i % CALL_PHASES + STEADY_PHASE_WARM];
		struct core *core = account->core;

		if (!account->calls)
			continue;
		account->reference = warm->calls && warm != account ? warm : best[account->phase];
		account_compare(result, account);
		core->shown.finding_count += account_conclude(
			result, account, core->findings + core->shown.finding_count);
	}
	explain_slowest(result, accounts);
}

struct steady_cores *explain_result(struct result *result, int status, struct steady_error *error)
{
	if (status >= 0) {
		struct account *accounts = result_allocate(
			result, result->shown.core_count * CALL_PHASES * sizeof(*accounts));

		if (accounts && summarise(result) == 0)
			explain(result, accounts);
		if (!result->exhausted)
			return &result->shown;
		error_no_memory(error);
	}
	steady_cores_free((struct steady_cores *)result);
	return NULL;
}
