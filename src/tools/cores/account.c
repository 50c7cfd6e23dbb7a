#include "tools/cores/account.h"

/*
 * A cause is named only if it takes this share of a call, and this long. First calls and calls
 * after idle are too few, and too noisy, to show as little as warm ones do.
 */
#define LEAST_SHARE 0.1
#define LEAST_WARM_NS 50
#define LEAST_COLD_NS 2000

#define USUAL_FAULT_NS 500 /* where none was measured */
/* By these factors, the time of faults may differ from its estimate: see time_faults(). */
#define FAULT_SPREAD 3
#define GUEST_FAULT_SPREAD 50
#define MANY_FAULTS 16

static double least_ns(const struct account *account)
{
	return is_warm(account) ? LEAST_WARM_NS : LEAST_COLD_NS;
}

/* Another task on the CPU stretches the whole call, and must not hide its other causes. */
bool account_matters(const struct account *account, double ns)
{
	return ns >= least_ns(account) &&
	       ns >= LEAST_SHARE * (account->typical - account->parts[CAUSE_PREEMPTION]);
}

/*
 * The time off the CPU is the median of whole calls less the median of their times on the CPU. It
 * is split between sleeping and preemption in the ratio of the medians of those two.
 */
static void account_off_cpu(const struct result *result, struct account *account)
{
	const struct steady_calls *group = account->calls;
	double blocked = group_median(result, group, SAMPLE_WORD(blocked_ns));
	double preempted = group_median(result, group, SAMPLE_WORD(preempted_ns));
	double scale = (account->typical - account->on_cpu.median) / (blocked + preempted);
	bool moved = group_median(result, group, SAMPLE_WORD(moved)) == 1;

	if (!isfinite(scale))
		return;
	account->parts[CAUSE_OFF_CPU] = scale * blocked;
	account->parts[moved ? CAUSE_MIGRATION : CAUSE_PREEMPTION] = scale * preempted;
}

void account_open(const struct result *result, struct account *account, struct core *core,
		  struct steady_calls *group)
{
	if (!group->count)
		return;
	*account = (struct account){
		.core = core,
		.phase = group->samples[0]->phase,
		.calls = group,
		.typical = (double)group->median_ns,
		.on_cpu = group_on_cpu(result, group),
		.flush_ns = NAN,
		.misses_ns = NAN,
		.frequency_ratio = NAN,
	};
	account_off_cpu(result, account);
}

double account_faults(const struct account *account)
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

static void time_faults(struct account *account, const struct account *faultless)
{
	uint64_t each = account->core->facts.fault_ns;
	double estimate = account_faults(account) * (double)(known(each) ? each : USUAL_FAULT_NS);
	double most = lesser(account->kernel, account->not_running), room = most;
	double spread = account_faults(account) >= MANY_FAULTS ? GUEST_FAULT_SPREAD : FAULT_SPREAD;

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

void account_on_cpu(const struct result *result, struct account *account,
		    const struct account *faultless)
{
	double nominal_ghz = known(result->reference_hz) ? (double)result->reference_hz / 1e9 : NAN;
	double *parts = account->parts;

	account->not_running = group_not_running_ns(result, account->core, account->calls);
	/* The two medians may come from different passes. */
	if (account->not_running > account->on_cpu.median)
		account->not_running = account->on_cpu.median;
	account->kernel = kernel_ns(account);
	time_faults(account, faultless);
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

double account_event(const struct result *result, const struct account *account, const char *name)
{
	return group_event(result, account->core, account->calls, name);
}
