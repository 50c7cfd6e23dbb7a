/* What this machine allows, in the words that readings use. */
#include "base/error.h"
#include "perf/access.h"
#include "perf/limits.h"
#include "perf/proof.h"
#include "perf/trial.h"
#include "perf/userpage.h"
#include "set/set.h"

static int try_place(struct place place, bool kernel, struct steady_error *why)
{
	int result = access_try(&place, kernel);

	return result ? access_explain(result, &place, kernel, why) : 0;
}

static int try_hardware(struct steady_error *why)
{
	int result = pmus_core()->count ? try_place((struct place){ .cpu = -1 }, false, why)
					: access_explain_no_pmu(why);

	trial_forget();
	return result ? result : proof_of_pmu(sources_run_natively(), why);
}

static int try_translator(struct steady_error *why)
{
	const struct translator_gap *gap = translator_unavailable();

	return gap ? error_set_words(why, ENOTSUP, gap->cause, gap->detail, gap->remedy) : 0;
}

/* A command needs more than a region does: the launcher, and memory to share with it. */
static int try_translated_command(struct steady_error *why)
{
	const struct translator_request request = { .events = 1U << TRANSLATOR_INSTRUCTIONS };
	struct translator_gap gap;
	struct translator_run *run = translator_run_open(&request, &gap);

	if (!run)
		return error_set_words(why, ENOTSUP, gap.cause, gap.detail, gap.remedy);
	translator_run_close(run);
	return 0;
}

/* The budget is shared by all of a user's processes, so only a trial shows what is left. */
static int try_mapping(struct steady_error *why)
{
	const struct place self = { .cpu = -1 };
	struct userpages pages;
	struct copy copy;
	int result = copy_open(&copy, &group_of_time, 0, &self);

	if (result)
		return access_explain(result, &self, false, why);
	if (!userpages_map(&pages, &copy))
		result = access_explain_locked_memory(why);
	userpages_unmap(&pages);
	copy_close(&copy);
	return result;
}

int steady_diagnose(enum steady_ability ability, struct steady_error *why)
{
	struct steady_error unused;
	struct cpus online;
	int result;

	why = why ? why : &unused;
	switch (ability) {
	case STEADY_CAN_OPEN_EVENTS:
	case STEADY_CAN_COUNT_KERNEL:
		return try_place((struct place){ .cpu = -1 }, ability == STEADY_CAN_COUNT_KERNEL,
				 why);
	case STEADY_CAN_COUNT_HARDWARE:
		return try_hardware(why);
	case STEADY_CAN_COUNT_WHOLE_CPU:
		target_online_cpus(&online);
		return try_place((struct place){ .pid = -1, .cpu = cpus_next(&online, -1) }, false,
				 why);
	case STEADY_CAN_READ_IN_USER_SPACE:
		result = try_hardware(why);
		return result || trial_user_reads(why) ? result : -why->code;
	case STEADY_CAN_TRANSLATE:
		return try_translator(why);
	case STEADY_CAN_TRANSLATE_COMMANDS:
		return try_translator(why) ?: try_translated_command(why);
	case STEADY_CAN_MAP_EVENTS:
		return try_mapping(why);
	default:
		return error_set(why, EINVAL, "bad-options", "there is no ability %d",
				 (int)ability);
	}
}

size_t steady_core_types(struct steady_core_type *types, size_t capacity)
{
	trial_forget();
	return limits_core_types(types, capacity);
}

size_t steady_limits(struct steady_error *limits, size_t capacity)
{
	trial_forget();
	return limits_find(limits, capacity);
}
