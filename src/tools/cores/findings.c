/* The conclusions of an account, in words. */
#include "base/duration.h"
#include "tools/cores/account.h"

#include <inttypes.h>

#define LEAST_WAITING_PPM 200000
#define TIME(ns) duration((double)(ns)).text

static const char *reference_text(struct result *result, const struct account *account)
{
	if (account->reference->core == account->core)
		return "in a warm call";
	return result_text(result, "on CPU %d", account->reference->core->shown.cpu);
}

static const char *off_cpu_text(struct result *result, const struct account *account)
{
	return result_text(result, "The call slept or waited, and was off the CPU for %s.",
			   TIME(account->parts[CAUSE_OFF_CPU]));
}

/* Another task interrupts few short calls, so it shows in its share of the time, not the median. */
static bool shares_cpu(const struct account *account)
{
	uint64_t waiting = account->core->facts.waiting_ppm;

	return account->calls == &account->core->groups[STEADY_PHASE_WARM] &&
	       waiting >= LEAST_WAITING_PPM && waiting < 1000000;
}

static const char *preemption_text(struct result *result, const struct account *account)
{
	if (!shares_cpu(account))
		return result_text(result, "Another task took the CPU for %s of the call.",
				   TIME(account->parts[CAUSE_PREEMPTION]));
	return result_text(
		result,
		"Another task took this CPU for %.0f%% of the time. The longest call took %s.",
		(double)account->core->facts.waiting_ppm / 1e4, TIME(account->calls->max_ns));
}

static const char *migration_text(struct result *result, const struct account *account)
{
	return "The call moved to another CPU as it ran.";
}

static const char *page_faults_text(struct result *result, const struct account *account)
{
	uint64_t faults = account->calls->page_faults;

	return result_text(result,
			   "The call touched memory for the first time: %" PRIu64
			   " page fault%s, at about %s each.",
			   faults, faults == 1 ? "" : "s",
			   TIME(account->parts[CAUSE_PAGE_FAULTS] / (double)faults));
}

static const char *kernel_text(struct result *result, const struct account *account)
{
	return result_text(result,
			   "%.0f%% of the cycles were spent in the kernel, more than page faults "
			   "account for.",
			   100 * account->calls->kernel_share);
}

static const char *halted_text(struct result *result, const struct account *account)
{
	return result_text(
		result,
		"The core was not running this code for %.1f%% of the time: %.0f reference "
		"cycles cover %s of %s. It was halted, or held by firmware%s.",
		100 * account->not_running / account->on_cpu.median,
		account_event(result, account, EVENT_REF_CYCLES),
		TIME(account->on_cpu.median - account->not_running), TIME(account->on_cpu.median),
		isnan(account->kernel) ? ", a hypervisor or the kernel" : " or a hypervisor");
}

static const char *frequency_text(struct result *result, const struct account *account)
{
	const struct account *reference = account->reference;

	if (account->ghz > account->calls->ghz)
		return result_text(result, "The core ran at %.2f GHz, below its nominal %.2f GHz.",
				   account->calls->ghz, account->ghz);
	if (isnan(account->ghz / reference->ghz))
		return result_text(
			result,
			"The core ran at %.0f%% of the frequency of CPU %d: a fixed chain of "
			"arithmetic took %s here and %s there.",
			100 * account->frequency_ratio, reference->core->shown.cpu,
			TIME(account->core->facts.arithmetic_ns),
			TIME(reference->core->facts.arithmetic_ns));
	return result_text(result, "The core ran at %.2f GHz, against %.2f GHz %s.", account->ghz,
			   reference->ghz, reference_text(result, account));
}

static const char *deep_idle_text(struct result *result, const struct account *account)
{
	const struct idle_state *state = account->idle_state;

	return result_text(
		result,
		"The core had just woken from a deep idle state: it entered %s, which takes "
		"%" PRIu64 " us to leave, %" PRIu64 " times for %zu calls.",
		state->name, state->latency_us, state->entries[STEADY_PHASE_IDLE],
		account->core->groups[STEADY_PHASE_IDLE].count);
}

static const char *caches_text(struct result *result, const struct account *account)
{
	const char *text = "";

	if (isnan(account->misses_ns))
		return result_text(
			result,
			"The call ran for %s longer than %s, as it does with cold caches: "
			"flushing them added %s to a warm call on CPU %d.",
			TIME(account->running - account->reference->running),
			reference_text(result, account), TIME(account->flush_ns),
			account->reference->core->shown.cpu);
	for (const struct miss_event *event = miss_events; event->name; event++) {
		double own = account_event(result, account, event->name);
		double other = account_event(result, account->reference, event->name);

		if (own > other)
			text = result_text(result, "%s%s %.0f %s against %.0f", text,
					   *text ? "," : "", own, event->name, other);
	}
	return result_text(result, "The call missed the caches more often than %s:%s.",
			   reference_text(result, account), text);
}

static const char *work_text(struct result *result, const struct account *account)
{
	return result_text(result, "The call ran %" PRIu64 " instructions, against %" PRIu64 " %s.",
			   account->calls->instructions, account->reference->calls->instructions,
			   reference_text(result, account));
}

static const char *kind_text(struct result *result, const struct core_facts *facts)
{
	if (!known(facts->capacity))
		return facts->type;
	return result_text(result, "%s%scapacity %" PRIu64, facts->type, *facts->type ? ", " : "",
			   facts->capacity);
}

static const char *core_type_text(struct result *result, const struct account *account)
{
	const struct core *other = account->reference->core;

	return result_text(result, "This is a slower kind of core (%s) than CPU %d (%s).",
			   kind_text(result, &account->core->facts), other->shown.cpu,
			   kind_text(result, &other->facts));
}

static const char *sibling_text(struct result *result, const struct account *account)
{
	return result_text(result,
			   "CPU %d, which shares this core, was busy for %.0f%% of the time.",
			   account->core->shown.sibling, 100 * account->core->shown.sibling_busy);
}

static const struct {
	const char *name;
	const char *(*detail)(struct result *result, const struct account *account);
	const char *remedy;
} causes[CAUSE_COUNT] = {
	[CAUSE_OFF_CPU] = { "off-cpu", off_cpu_text,
			    "Find the sleep, lock or I/O with strace -T, and move it out of the "
			    "call." },
	[CAUSE_PREEMPTION] = { "preemption", preemption_text,
			       "Keep other tasks off this CPU with taskset or a cpuset, or give "
			       "the thread a real-time priority with chrt." },
	[CAUSE_MIGRATION] = { "migration", migration_text,
			      "Pin the thread to one CPU with sched_setaffinity() or taskset." },
	[CAUSE_PAGE_FAULTS] = { "page-faults", page_faults_text,
				"Touch the memory beforehand, or call mlockall(MCL_CURRENT | "
				"MCL_FUTURE), and reuse buffers." },
	[CAUSE_KERNEL_TIME] = { "kernel-time", kernel_text,
				"Look for system calls with strace, and steer interrupts to other "
				"CPUs in /proc/irq." },
	[CAUSE_HALTED] = { "halted", halted_text,
			   "Make a warm-up call shortly before, and keep the core awake with "
			   "steady_latency_hold() or cores --hold-latency 0. A change of frequency "
			   "or of vector width halts a core." },
	[CAUSE_LOW_FREQUENCY] = { "low-frequency", frequency_text,
				  "Choose the performance governor, or keep the core busy "
				  "beforehand; check its thermal and power limits." },
	[CAUSE_DEEP_IDLE] = { "deep-idle", deep_idle_text,
			      "Keep the core out of that state with cores --hold-latency 0 or "
			      "steady_latency_hold(), or poll instead of sleeping." },
	[CAUSE_COLD_CACHES] = { "cold-caches", caches_text,
				"Make a warm-up call on this core shortly before, or prefetch the "
				"data, and keep other work from evicting it." },
	[CAUSE_DIFFERENT_WORK] = { "different-work", work_text,
				   "Look for lazy set-up, or for work that depends on the CPU; "
				   "steadycount stat --by function shows where it is." },
	[CAUSE_SLOWER_CORE] = { "slower-core", core_type_text,
				"Pin the thread to a core of the faster kind." },
	[CAUSE_BUSY_SIBLING] = { "busy-sibling", sibling_text,
				 "Leave the sibling idle, or choose a core whose sibling is." },
};

static const char *listed(struct result *result, const char *list, bool wanted, const char *item)
{
	if (!wanted)
		return list;
	return list ? result_text(result, "%s; %s", list, item) : item;
}

static const char *ruled_out(struct result *result, const struct account *account)
{
	const struct steady_calls *calls = account->calls, *other = account->reference->calls;
	bool compared = calls != other;
	bool clock_is_known = !isnan(account->not_running) || compared;
	const char *list = NULL;

	if (!isnan(calls->ghz) && clock_is_known && account->parts[CAUSE_LOW_FREQUENCY] == 0 &&
	    !(calls->ghz < 0.9 * other->ghz))
		list = result_text(result, "low frequency (%.2f GHz while running)", calls->ghz);
	list = listed(result, list, calls->page_faults == 0, "page faults");
	list = listed(result, list, calls->switches == 0 && !shares_cpu(account),
		      "time off the CPU");
	return listed(result, list,
		      compared && known(calls->instructions) &&
			      calls->instructions <= other->instructions &&
			      known(other->instructions),
		      "extra instructions");
}

/* Return: the events to count next: for an @unexplained rest, or else for halted time. */
static const char *settle(struct result *result, const struct account *account, bool unexplained)
{
	const struct steady_calls *calls = account->calls;
	const char *list = NULL;

	list = listed(result, list, !known(calls->page_faults), "page-faults (first touches)");
	list = listed(result, list, isnan(account->kernel), "cycles:k (time in the kernel)");
	if (!unexplained)
		return listed(result, list, true, "msr/smi/ (firmware)");
	list = listed(result, list, !known(calls->instructions), "instructions (extra work)");
	list = listed(result, list, isnan(calls->ghz), "cycles and ref-cycles (frequency, halts)");
	list = listed(result, list, isnan(account_event(result, account, EVENT_ICACHE_MISSES)),
		      EVENT_ICACHE_MISSES " and " EVENT_CACHE_MISSES " (cold caches)");
	return listed(result, list, true, "branch-misses (cold predictors)");
}

size_t account_conclude(struct result *result, struct account *account,
			struct steady_finding *findings)
{
	struct steady_calls *calls = account->calls;
	uint64_t left = calls->typical_ns - calls->base_ns;
	size_t count = 0;

	for (int cause = 0; cause < CAUSE_COUNT; cause++) {
		uint64_t ns = (uint64_t)lesser(account->parts[cause], (double)left);

		if (!account_matters(account, account->parts[cause]) &&
		    !(cause == CAUSE_PREEMPTION && shares_cpu(account)))
			continue;
		findings[count++] = (struct steady_finding){
			.cause = causes[cause].name,
			.phase = account->phase,
			.ns = ns,
			.share = (double)ns / greater(1, account->typical),
			.detail = causes[cause].detail(result, account),
			.remedy = causes[cause].remedy,
		};
		left -= ns;
	}
	calls->unexplained_ns = left;

	bool unexplained = account_matters(account, (double)left) && left >= calls->typical_ns / 10;

	/* Halted time has several possible causes, so it leaves a question too. */
	if (unexplained || (count && account->parts[CAUSE_HALTED] >= account->typical / 4))
		calls->settle = settle(result, account, unexplained);
	if (unexplained || count)
		calls->ruled_out = ruled_out(result, account);
	return count;
}
