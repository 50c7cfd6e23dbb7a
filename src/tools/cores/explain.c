#include "tools/cores/explain.h"

#include "base/error.h"
#include "tools/cores/findings.h"
#include "tools/cores/gap.h"

static void conclude(struct result *result, struct account *account)
{
	struct steady_calls *calls = account->calls;
	uint64_t named = 0;

	for (int cause = 0; cause < CAUSE_COUNT; cause++)
		if (account_matters(account, account->parts[cause]))
			named += finding_add(result, account, cause);
	calls->typical_ns = (uint64_t)account->typical;
	if (calls->typical_ns < named + calls->base_ns)
		calls->typical_ns = named + calls->base_ns;
	calls->unexplained_ns = calls->typical_ns - named - calls->base_ns;

	bool open = account_matters(account, (double)calls->unexplained_ns);

	if (open || named)
		findings_qualify(result, account, open);
}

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
		account_open(result, &accounts[i], result->cores[i / CALL_PHASES], i % CALL_PHASES);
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

		if (!account->calls)
			continue;
		account->reference = warm->calls && warm != account ? warm : best[account->phase];
		gap_claim(result, account);
		conclude(result, account);
	}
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
