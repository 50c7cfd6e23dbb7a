#include "set/reading.h"

#include <errno.h>
#include <string.h>

#include "base/error.h"

const struct cause cause_not_started = {
	"not-started",
	"the set has not been started",
	"call steady_start() or steady_spawn() first",
};

const struct cause cause_not_run = {
	"not-run",
	"the pass that counts this event has not run",
	"do the work again for as long as steady_next_run() asks",
};

const struct cause cause_forked = {
	"forked",
	"the set was started before this process was forked, so it counts the parent",
	"start the set again in the child",
};

const struct cause cause_not_split = {
	"not-split",
	"this event's source cannot split it in this way",
	"read the total",
};

const struct cause cause_still_running = {
	"still-running",
	"the translator gives a command's counts when it ends",
	"wait for the command, or use --source pmu",
};

const struct cause cause_ended_early = {
	"target-ended",
	"the command ended before the delay did",
	"use a shorter --delay",
};

const struct cause cause_translated = {
	"translator",
	"the translator was running, and its own cost is in this count",
	"add --rerun, which takes it from a native run",
};

const struct cause cause_beside_translator = {
	"translator",
	"the translator was running, so the counter would show its code and not the program's",
	"add --rerun, which takes it from a native run",
};

const struct cause cause_usage_short = {
	"unseen-tasks",
	"perf may not count kernel mode here, and the kernel's other accounts leave out some "
	"threads "
	"or children",
	"allow perf events in kernel mode; `steadycount doctor` says how",
};

const struct cause cause_orphans = {
	"outlived",
	"the command left children behind, and only perf events can count those",
	"have the command wait for its children, or allow perf events in kernel mode",
};

const struct cause cause_no_modes = {
	"unsupported-modifier",
	"the kernel's clocks run in user and kernel mode alike",
	"drop the modifier",
};

const struct cause cause_kernel_only = {
	"unsupported-modifier",
	"this happens only in kernel mode, so in user mode it would read a false 0",
	"drop the modifier",
};

const struct cause cause_wrong_source = {
	"wrong-source",
	"the source \"kernel\" has no hardware events",
	"choose the source auto, pmu or translator",
};

const struct cause cause_user_mode_part = {
	"paranoid",
	"perf may not count kernel mode here, so this part has user mode alone",
	"run `sudo sysctl kernel.perf_event_paranoid=1`",
};

const struct cause cause_device_scope = {
	"unsupported-event",
	"this event belongs to a whole package or device, on certain CPUs, and not to a task",
	"count it on all CPUs, with -a",
};

const struct cause cause_too_few_counters = {
	"max-counters",
	"this event is a sum of more counters than may be held at once",
	"raise --max-counters",
};

static void settle(struct steady_reading *reading, enum steady_status status,
		   const struct cause *cause)
{
	reading->status = status;
	reading->cause = cause ? cause->cause : NULL;
	reading->detail = cause ? cause->detail : NULL;
	reading->remedy = cause ? cause->remedy : NULL;
	if (status == STEADY_MISSING) {
		reading->value = 0;
		reading->coverage = 0;
	}
}

void reading_judge(const struct evidence *evidence, struct steady_reading *reading)
{
	const struct tally *tally = &evidence->tally;
	const struct cause *shortfall = tally->gaps ? tally->gap : evidence->shortfall;
	bool lost_time = tally->running_ns < tally->expected_ns;

	reading->value = tally->value;
	reading->coverage = lost_time ? (double)tally->running_ns / (double)tally->expected_ns : 1;
	if (evidence->absence)
		settle(reading, STEADY_MISSING, evidence->absence);
	else if (lost_time && !tally->running_ns)
		settle(reading, STEADY_MISSING, tally->gaps ? tally->gap : evidence->starved);
	else if (shortfall && (evidence->excess || (!tally->value && !tally->running_ns)))
		settle(reading, STEADY_MISSING, shortfall);
	else if (shortfall)
		settle(reading, STEADY_PARTIAL, shortfall);
	else if (evidence->excess)
		settle(reading, STEADY_INFLATED, evidence->excess);
	else if (lost_time)
		settle(reading, STEADY_ESTIMATED, &cause_multiplexed);
	else
		settle(reading, STEADY_COUNTED, NULL);
}

enum steady_status steady_status_combine(enum steady_status a, enum steady_status b)
{
	enum steady_status better = a < b ? a : b, worse = a < b ? b : a;

	return better == STEADY_INFLATED && worse == STEADY_PARTIAL ? STEADY_MISSING : worse;
}

const char *steady_status_name(enum steady_status status)
{
	static const char *const names[] = { "counted", "estimated", "inflated", "partial",
					     "missing" };

	return names[(unsigned)status < STEADY_MISSING ? status : STEADY_MISSING];
}

const char *steady_source_name(enum steady_source source)
{
	static const char *const names[] = { "auto", "pmu", "kernel", "translator" };

	return names[(unsigned)source <= STEADY_SOURCE_TRANSLATOR ? source : STEADY_SOURCE_AUTO];
}

const char *steady_version(void)
{
	return STEADY_VERSION;
}

void steady_explain(int result, struct steady_error *error)
{
	static const struct {
		int code;
		struct cause cause;
	} misuses[] = {
		{ EINVAL,
		  { "wrong-state", "the set is not in a state that allows this call",
		    "start before stopping or pausing, pause before resuming, and spawn a "
		    "command" } },
		{ EPERM,
		  { "wrong-thread", "the set is counting another thread",
		    "use it from the thread that started it, or open a set for each thread" } },
		{ ECHILD,
		  { "forked", "the set was started before this process was forked",
		    "start the set again in the child" } },
		{ ENOENT,
		  { "not-in-set", "the set has no such event or part",
		    "name an event that the set was opened with" } },
		{ ESRCH,
		  { "reaped",
		    "the command's status was taken by another wait, or SIGCHLD is ignored",
		    "leave the wait to steady_wait(), or set the dedicated option" } },
		{ ENODATA,
		  { "not-counted", "the event was not counted in full",
		    "steady_read() gives its status and the cause" } },
	};

	for (size_t i = 0; i < sizeof(misuses) / sizeof(misuses[0]); i++) {
		if (misuses[i].code == -result) {
			error_set(error, -result, misuses[i].cause.cause, "%s",
				  misuses[i].cause.detail);
			error_set_remedy(error, "%s", misuses[i].cause.remedy);
			return;
		}
	}
	error_set(error, -result, "failed", "%s", strerror(-result));
}
