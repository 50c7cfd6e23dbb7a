/*
 * Some causes are seen directly: time off the CPU, in page faults, in the kernel or halted. What is
 * left is compared with a reference, and the gap goes to those causes that have evidence of their
 * own, each up to the amount that its evidence can bear.
 */
#include "tools/cores/account.h"

#include "base/error.h"
#include "tools/cores/findings.h"

#include <math.h>
#include <string.h>

/* A cause is named only if it takes this share of a call, */
#define LEAST_SHARE 0.1
/* and this long. A first call and a call after idle are too few, and too noisy, to show less. */
#define LEAST_WARM_NS 50
#define LEAST_COLD_NS 2000
#define LEAST_RATIO 1.1
#define LEAST_WAITING_PPM 200000

#define USUAL_FAULT_NS 500
#define FAULT_SPREAD 3
#define GUEST_FAULT_SPREAD 50
#define MANY_FAULTS 16
#define LEAST_FLUSH_NS 500 /* any call pays nearly this for its own code and stack */
#define FLUSH_COST_SPREAD 2
#define DEEP_IDLE_US 10
#define LEAST_SIBLING_TICKS 4

/* As fmin() and fmax(), which would bring in libm: NAN stands for no limit. */
static double lesser(double a, double b)
{
	return a < b || isnan(b) ? a : b;
}

static double greater(double a, double b)
{
	return a > b || isnan(b) ? a : b;
}

static double figure_ratio(uint64_t a, uint64_t b)
{
	return known(a) && known(b) && b ? (double)a / (double)b : NAN;
}

static bool is_warm(const struct account *account)
{
	return account->phase == STEADY_PHASE_WARM;
}

static double least_ns(const struct account *account)
{
	return is_warm(account) ? LEAST_WARM_NS : LEAST_COLD_NS;
}

/* A rival stretches the whole call, and must not hide what else is wrong with it. */
static bool matters(const struct account *account, double ns)
{
	return ns >= least_ns(account) &&
	       ns >= LEAST_SHARE * (account->typical - account->parts[CAUSE_PREEMPTION]);
}

static uint64_t blocked_ns(const struct steady_sample *sample)
{
	return sample->blocked_ns;
}

static uint64_t preempted_ns(const struct steady_sample *sample)
{
	return sample->moved == 1 ? 0 : sample->preempted_ns;
}

static uint64_t moving_ns(const struct steady_sample *sample)
{
	return sample->moved == 1 ? sample->preempted_ns : 0;
}

/* Return: what a delay adds to the average call, unless so few calls had it that it was chance. */
static double usual_delay(const struct result *result, const struct account *account,
			  uint64_t (*delay)(const struct steady_sample *sample))
{
	const struct group *group = &account->core->groups[account->phase];
	size_t count = 0;

	for (size_t i = 0; i < group->calls.count; i++) {
		uint64_t ns = delay(group->samples[i]);

		if (ns && known(ns))
			result->scratch[count++] = ns;
	}
	if (2 * count <= group->calls.count && !(is_warm(account) && count >= 3))
		return 0;
	return (double)quantile(result->scratch, count, 0.5) * (double)count /
	       (double)group->calls.count;
}

static void account_off_cpu(const struct result *result, struct account *account)
{
	uint64_t waiting = account->core->facts.waiting_ppm;
	double *parts = account->parts;

	parts[CAUSE_OFF_CPU] = usual_delay(result, account, blocked_ns);
	parts[CAUSE_MIGRATION] = usual_delay(result, account, moving_ns);
	account->typical = account->on_cpu.median + parts[CAUSE_OFF_CPU];
	/* A rival hits few short calls, so its share of the whole time is the better witness. */
	if (!is_warm(account) || !known(waiting))
		parts[CAUSE_PREEMPTION] = usual_delay(result, account, preempted_ns);
	else if (waiting >= LEAST_WAITING_PPM && waiting < 1000000)
		parts[CAUSE_PREEMPTION] = greater(0, account->typical * (double)waiting /
								     (double)(1000000 - waiting) -
							     parts[CAUSE_MIGRATION]);
	account->typical += parts[CAUSE_PREEMPTION] + parts[CAUSE_MIGRATION];
}

static double fault_count(const struct account *account)
{
	return known(account->calls->page_faults) ? (double)account->calls->page_faults : 0;
}

/* Return: the time that the instructions of @account would take with no fault, or NAN. */
static double faultless_ns(const struct account *account, const struct account *faultless)
{
	if (!faultless)
		return NAN;
	return faultless->on_cpu.median * greater(1, figure_ratio(account->calls->instructions,
								  faultless->calls->instructions));
}

static void account_faults(struct account *account, const struct account *faultless)
{
	uint64_t each = account->core->facts.fault_ns;
	double estimate = fault_count(account) * (double)(known(each) ? each : USUAL_FAULT_NS);
	double most = lesser(account->kernel, account->not_running), room = most;
	double spread = fault_count(account) >= MANY_FAULTS ? GUEST_FAULT_SPREAD : FAULT_SPREAD;

	if (isnan(room))
		room = account->on_cpu.median - faultless_ns(account, faultless);
	/*
	 * The estimate is for the cheapest kind of fault. A hypervisor that has yet to back the
	 * pages makes each far dearer, which shows as many faults and much time.
	 */
	if (estimate >= least_ns(account) && room <= spread * estimate &&
	    room >= estimate / FAULT_SPREAD)
		estimate = room;
	account->parts[CAUSE_PAGE_FAULTS] = lesser(estimate, lesser(account->on_cpu.median, most));
}

static double kernel_ns(const struct account *account)
{
	double share = account->calls->kernel_share, on_cpu = account->on_cpu.median;

	if (isnan(share) || isnan(account->not_running))
		return share * on_cpu;
	/* Kernel cycles take as long as the user's, and the reference cycles time those. */
	return lesser((on_cpu - account->not_running) * share / (1 - share), account->not_running);
}

static void account_on_cpu(const struct result *result, struct account *account,
			   const struct account *faultless)
{
	const struct group *group = &account->core->groups[account->phase];
	double nominal_ghz = known(result->reference_hz) ? (double)result->reference_hz / 1e9 : NAN;
	double *parts = account->parts;

	account->not_running = group_not_running_ns(result, account->core, group);
	/* The two medians may come from different passes. */
	if (account->not_running > account->on_cpu.median)
		account->not_running = account->on_cpu.median;
	account->kernel = kernel_ns(account);
	account_faults(account, faultless);
	parts[CAUSE_KERNEL_TIME] = greater(0, account->kernel - parts[CAUSE_PAGE_FAULTS]);
	parts[CAUSE_HALTED] = greater(0, account->not_running - parts[CAUSE_PAGE_FAULTS] -
						 parts[CAUSE_KERNEL_TIME]);
	account->running = greater(0, account->on_cpu.median - parts[CAUSE_PAGE_FAULTS] -
					      parts[CAUSE_KERNEL_TIME] - parts[CAUSE_HALTED]);
	account->ghz = account->calls->ghz;
	if (!isnan(account->not_running) && account->ghz * LEAST_RATIO < nominal_ghz) {
		parts[CAUSE_LOW_FREQUENCY] = account->running * (1 - account->ghz / nominal_ghz);
		account->running -= parts[CAUSE_LOW_FREQUENCY];
		account->ghz = nominal_ghz;
	}
}

/* Whether three calls in four here run for longer than three in four of the reference's. */
static bool beyond_noise(const struct account *account)
{
	const struct account *reference = account->reference;
	double low = account->running - (account->on_cpu.median - account->on_cpu.low);

	return low > reference->running + (reference->on_cpu.high - reference->on_cpu.median);
}

static void claim(struct account *account, enum cause cause, double most)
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
	const struct facts *own = &account->core->facts, *other = &account->reference->core->facts;
	double ratio = figure_ratio(other->capacity, own->capacity);

	/* A capacity is an average over kinds of code, and Intel's hybrids often give none. */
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
		ratio = figure_ratio(reference->core->facts.gauge_ns,
				     account->core->facts.gauge_ns);
	account->frequency_ratio = ratio;
	if (ratio * LEAST_RATIO < 1)
		claim(account, CAUSE_LOW_FREQUENCY, account->running * (1 - ratio));
}

static void claim_idle(struct account *account)
{
	const struct facts *facts = &account->core->facts;
	uint64_t entries = 0;

	for (size_t i = facts->idle_state_count; i-- > 0 && !account->idle_state;) {
		const struct idle_state *state = &facts->idle_states[i];

		if (state->latency_us > DEEP_IDLE_US && known(state->entries[STEADY_PHASE_IDLE]))
			entries += state->entries[STEADY_PHASE_IDLE];
		if (2 * entries > account->calls->count)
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
	const struct account *reference = account->reference;
	double ns = NAN;

	for (const struct miss_event *event = miss_events; event->name; event++) {
		double extra = group_event(result, account->core,
					   &account->core->groups[account->phase], event->name) -
			       group_event(result, reference->core,
					   &reference->core->groups[reference->phase], event->name);

		if (!isnan(extra))
			ns = greater(ns, 0) + greater(0, extra) * event->most_ns;
	}
	return ns;
}

static void claim_caches(const struct result *result, struct account *account)
{
	account->misses_ns = extra_misses_ns(result, account);
	account->flush_ns = flush_penalty(result, account->reference->core);
	if (matters(account, account->misses_ns)) {
		claim(account, CAUSE_COLD_CACHES, account->misses_ns);
		return;
	}
	account->misses_ns = NAN;
	/* If a flush slows this core's warm calls as it does the other's, they were not cold. */
	if (account->flush_ns < LEAST_FLUSH_NS || !matters(account, account->flush_ns) ||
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

static void account_gap(const struct result *result, struct account *account)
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

static void conclude(struct result *result, struct account *account)
{
	struct steady_calls *calls = account->calls;
	uint64_t named = 0;

	for (int cause = 0; cause < CAUSE_COUNT; cause++)
		if (matters(account, account->parts[cause]))
			named += finding_add(result, account, cause);
	calls->typical_ns = (uint64_t)account->typical;
	if (calls->typical_ns < named + calls->base_ns)
		calls->typical_ns = named + calls->base_ns;
	calls->unexplained_ns = calls->typical_ns - named - calls->base_ns;

	bool open = matters(account, (double)calls->unexplained_ns);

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
	if (warm->calls && !fault_count(warm))
		return warm;
	for (size_t i = 0; i < result->shown.core_count; i++) {
		warm = &accounts[i * CALL_PHASES + STEADY_PHASE_WARM];
		if (warm->calls && !fault_count(warm))
			return warm;
	}
	return NULL;
}

static void open_account(const struct result *result, struct account *account, struct core *core,
			 enum steady_phase phase)
{
	if (!core->groups[phase].calls.count)
		return;
	*account = (struct account){
		.core = core,
		.phase = phase,
		.calls = &core->groups[phase].calls,
		.on_cpu = group_on_cpu(result, &core->groups[phase]),
		.flush_ns = NAN,
		.misses_ns = NAN,
		.frequency_ratio = NAN,
	};
	account_off_cpu(result, account);
}

static void explain(struct result *result, struct account *accounts)
{
	size_t count = result->shown.core_count * CALL_PHASES;
	const struct account *best[CALL_PHASES];

	for (size_t i = 0; i < count; i++)
		open_account(result, &accounts[i], result->cores[i / CALL_PHASES], i % CALL_PHASES);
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
		account_gap(result, account);
		conclude(result, account);
	}
}

struct steady_cores *account_finish(struct result *result, int status, struct steady_error *error)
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
