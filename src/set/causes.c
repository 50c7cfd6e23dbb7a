#include "set/causes.h"

#include <errno.h>
#include <stdlib.h>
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

/* The author of a region has no command line to add an option to. */
#define TRANSLATOR_CAUSES(detail)                                                                  \
	{                                                                                          \
		{ "translator", detail,                                                            \
		  "count it by itself, in a run of the code that the translator does not count" }, \
			{ "translator", detail, "add --rerun, which takes it from a native run" }, \
	}

const struct cause *cause_translated(bool of_command)
{
	static const struct cause causes[] =
		TRANSLATOR_CAUSES("the translator was running, and its own cost is in this count");

	return &causes[of_command];
}

const struct cause *cause_beside_translator(bool of_command)
{
	static const struct cause causes[] = TRANSLATOR_CAUSES(
		"the translator was running, so the counter would show its code and not the "
		"program's");

	return &causes[of_command];
}

const struct cause cause_usage_short = {
	"unseen-tasks",
	"perf may not count kernel mode here, and the kernel's other accounts leave out some "
	"threads or children",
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

static const struct cause cause_wrong_state = {
	"wrong-state",
	"the set is not in a state that allows this call",
	"start before stopping or pausing, pause before resuming, and spawn a command",
};

static const struct cause cause_wrong_thread = {
	"wrong-thread",
	"the set is counting another thread",
	"use it from the thread that started it, or open a set for each thread",
};

static const struct cause cause_not_in_set = {
	"not-in-set",
	"the set has no such event or part",
	"name an event that the set was opened with",
};

static const struct cause cause_reaped = {
	"reaped",
	"the command's status was taken by another wait, or SIGCHLD is ignored",
	"leave the wait to steady_wait(), or set the dedicated option",
};

static const struct cause cause_not_counted = {
	"not-counted",
	"the event was not counted in full",
	"steady_read() gives its status and the cause",
};

void steady_explain(int result, struct steady_error *error)
{
	static const struct {
		int code;
		const struct cause *cause;
	} misuses[] = {
		{ EINVAL, &cause_wrong_state }, { EPERM, &cause_wrong_thread },
		{ ECHILD, &cause_forked },	{ ENOENT, &cause_not_in_set },
		{ ESRCH, &cause_reaped },	{ ENODATA, &cause_not_counted },
	};
	struct cause cause = { "failed", strerror(-result), NULL };

	for (size_t i = 0; i < sizeof(misuses) / sizeof(misuses[0]); i++)
		if (misuses[i].code == -result)
			cause = *misuses[i].cause;
	error_set_words(error, -result, cause.cause, cause.detail, cause.remedy);
}

struct note *note_from_error(const struct steady_error *error)
{
	struct note *note = malloc(sizeof(*note));

	if (note) {
		note->words = *error;
		note->cause = (struct cause){ note->words.cause, note->words.message,
					      note->words.remedy };
	}
	return note;
}

struct note *note_from_words(const char *cause, const char *detail, const char *remedy)
{
	struct steady_error words;

	error_set_words(&words, ENODATA, cause, detail, remedy);
	return note_from_error(&words);
}
