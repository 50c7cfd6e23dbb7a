/* Choosing each event's source. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "perf/access.h"
#include "perf/proof.h"
#include "perf/trial.h"
#include "set/set.h"

#define SW_CGROUP_SWITCHES 11 /* the headers of Linux name it only from 5.13 on */

/* Point @field, one of the causes of @slot, at @note. */
static int attach(struct slot *slot, const struct cause **field, struct note *note)
{
	if (!note)
		return -ENOMEM;
	free(slot->note);
	slot->note = note;
	*field = &note->cause;
	return 0;
}

static int refuse(struct slot *slot, const struct steady_error *why)
{
	return attach(slot, &slot->absence, note_from_error(why));
}

/* A command is tried on this thread, and a target of many places in one of them. */
static struct place sample_place(const struct scope *scope)
{
	struct place place = scope->target.place;
	struct cpus online;

	if (target_is_cpu_wide(&scope->target)) {
		target_online_cpus(&online);
		place.cpu = cpus_next(scope->target.cpus ? scope->target.cpus : &online, -1);
	}
	return place;
}

/* Return: whether perf may count the scope, in kernel mode too if @kernel. */
static bool may_count(struct survey *survey, bool kernel)
{
	struct access_answer *answer = kernel ? &survey->kernel : &survey->user;

	if (!kernel && survey->kernel.asked && !survey->kernel.result)
		return true;
	if (!answer->asked) {
		struct place place = sample_place(survey->scope);

		answer->asked = true;
		answer->result = access_try(&place, kernel);
		/* A process lives on after its first thread, which is the one that was tried. */
		if (answer->result == -ESRCH) {
			place.pid = 0;
			answer->result = access_try(&place, kernel);
		}
		answer->why.code = 0;
	}
	return !answer->result;
}

/* Finding the cause takes several system calls, which an event with another source never needs. */
static const struct steady_error *refusal(struct survey *survey, bool kernel)
{
	struct access_answer *answer =
		kernel && may_count(survey, false) ? &survey->kernel : &survey->user;

	if (!answer->why.code) {
		struct place place = sample_place(survey->scope);

		access_explain(answer->result, &place, answer == &survey->kernel, &answer->why);
	}
	return &answer->why;
}

static void put_on_perf(struct slot *slot, enum steady_source source, unsigned modes)
{
	slot->source = source;
	slot->on_perf = true;
	slot->modes = modes;
}

static bool happens_only_in_kernel(const struct event *event)
{
	uint64_t config = event->terms[0].codes[0].config;

	return config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS ||
	       config == SW_CGROUP_SWITCHES;
}

/* Perf may not count kernel mode: use the kernel's other accounts, or else user mode alone. */
static int choose_without_kernel_mode(struct survey *survey, struct slot *slot)
{
	const struct scope *scope = survey->scope;
	const struct event *event = slot->event;
	enum usage_item item = usage_item_of(event);
	bool has_usage =
		!scope->target.cpus && !target_is_cpu_wide(&scope->target) &&
		!scope->options.children &&
		(item == USAGE_TIME || (event->modes & EVENT_BOTH_MODES) == EVENT_BOTH_MODES) &&
		usage_available(item, scope->subject.reach);
	bool usage_is_whole = has_usage && scope->calling_thread && !scope->options.threads &&
			      !scope->options.per_cpu;

	if (!usage_is_whole && !happens_only_in_kernel(event) &&
	    (item == USAGE_TIME || (event->modes & EVENT_USER)) && may_count(survey, false)) {
		put_on_perf(slot, STEADY_SOURCE_KERNEL, EVENT_USER);
		if (item == USAGE_TIME)
			return 0;
		if (!has_usage)
			return attach(slot, &slot->shortfall,
				      note_from_error(refusal(survey, true)));
	}
	if (!has_usage)
		return refuse(slot, refusal(survey, true));
	slot->source = STEADY_SOURCE_KERNEL;
	slot->usage = item;
	return 0;
}

static int choose_software(struct survey *survey, struct slot *slot)
{
	const struct event *event = slot->event;
	bool clock = usage_item_of(event) == USAGE_TIME;
	bool kernel = clock || (event->modes & EVENT_KERNEL);

	if (!(event->modes & EVENT_KERNEL) && happens_only_in_kernel(event)) {
		slot->absence = &cause_kernel_only;
		return 0;
	}
	if (clock && (event->modes & EVENT_BOTH_MODES) != EVENT_BOTH_MODES)
		slot->excess = &cause_no_modes;
	if (may_count(survey, kernel)) {
		put_on_perf(slot, STEADY_SOURCE_KERNEL, event->modes);
		return 0;
	}
	return kernel ? choose_without_kernel_mode(survey, slot)
		      : refuse(slot, refusal(survey, false));
}

/* The kernel splits CPU time by mode only in getrusage(), and in clock ticks in procfs. */
static int choose_mode_time(const struct scope *scope, struct slot *slot)
{
	static const struct cause other_target = {
		"unsupported-event",
		"the kernel gives user and system time in full only for a whole command, or to the "
		"process itself",
		"count task-clock, which is their sum",
	};

	if (scope->options.pid || scope->target.cpus || target_is_cpu_wide(&scope->target) ||
	    (scope->options.delay_ms && !scope->calling_thread)) {
		slot->absence = &other_target;
		return 0;
	}
	slot->source = STEADY_SOURCE_KERNEL;
	slot->usage = usage_item_of(slot->event);
	return 0;
}

/* Where the translator cannot serve, as in a watch, a remedy must offer something that can. */
static void fit_remedy(const struct scope *scope, const char *repair, struct steady_error *why)
{
	if (scope->calling_thread ||
	    (scope->can_translate && scope->options.source != STEADY_SOURCE_PMU))
		return;
	error_set_remedy(why, "%s. Without one, %s; `-e task-clock` needs none", repair,
			 scope->options.scope == STEADY_SCOPE_COMMAND
				 ? "instructions can be counted only as one total for a whole run, "
				   "by the translator, which `steadycount stat` uses by default"
				 : "the instructions of what is already running cannot be counted");
}

static int refuse_without_terms(struct survey *survey, struct slot *slot)
{
	const struct event *event = slot->event;
	struct steady_error no_pmu, why;

	if (strcmp(event->cause, "no-pmu") != 0)
		return attach(slot, &slot->absence,
			      note_from_words(event->cause, event->detail, event->remedy));
	access_explain_no_pmu(&no_pmu);
	fit_remedy(survey->scope, "use a machine with a PMU (in a VM, turn on its virtual PMU)",
		   &no_pmu);
	if (may_count(survey, false))
		return refuse(slot, &no_pmu);
	why = *refusal(survey, false);
	strncat(why.message, "; nor has this machine any hardware counters",
		sizeof(why.message) - strlen(why.message) - 1);
	/* Lifting the refusal alone would not help. */
	error_set_remedy(&why, "%s; and %s", refusal(survey, false)->remedy, no_pmu.remedy);
	return refuse(slot, &why);
}

bool sources_run_natively(void)
{
	return !(translator_epoch & 1) && !translator_is_outer();
}

static bool pmu_is_broken(struct survey *survey)
{
	if (!survey->pmu.asked)
		survey->pmu.result = proof_of_pmu(sources_run_natively(), &survey->pmu.why);
	survey->pmu.asked = true;
	if (survey->pmu.result == -EIO)
		fit_remedy(survey->scope, "have the host's owner give it a virtual PMU that works",
			   &survey->pmu.why);
	return survey->pmu.result == -EIO;
}

static bool device_is_in_scope(const struct event *event, const struct scope *scope)
{
	for (int i = 0; i < event->device_count; i++) {
		struct cpus cpus = event->devices[i].cpus;

		if (scope->target.cpus)
			cpus_intersect(&cpus, scope->target.cpus);
		if (cpus_count(&cpus))
			return scope->options.scope == STEADY_SCOPE_WHOLE_CPU;
	}
	return false;
}

/* Return: as trial_event() does, or -EIO if the PMU miscounts the event. */
static int try_and_prove(struct slot *slot, struct steady_error *why)
{
	struct event *event = slot->event;
	char hypervisor[HOST_HYPERVISOR_SIZE];
	int result = trial_event(event, why);

	if (event->kind != EVENT_HARDWARE || (result && result != -EBUSY))
		return result;
	if (!result && sources_run_natively() && proof_of_event(event, why))
		return -EIO;
	if (!trial_saw_movement(event) && *host_hypervisor(hypervisor))
		slot->silent_terms = (1U << event->term_count) - 1;
	return result;
}

static int choose_pmu(struct survey *survey, struct slot *slot)
{
	struct event *event = slot->event;
	unsigned max_counters = survey->scope->options.max_counters;
	bool kernel = event->modes & EVENT_KERNEL;
	struct steady_error why;
	int result = 0;

	if (!event->term_count)
		return refuse_without_terms(survey, slot);
	if (!may_count(survey, kernel))
		return refuse(slot, refusal(survey, kernel));
	if (event->kind == EVENT_HARDWARE && pmu_is_broken(survey))
		return refuse(slot, &survey->pmu.why);
	if (max_counters && event->term_count > (int)max_counters)
		slot->absence = &cause_too_few_counters;
	else if (event->device_count && !device_is_in_scope(event, survey->scope))
		slot->absence = &cause_device_scope;
	else
		result = try_and_prove(slot, &why);
	if (result && result != -EBUSY)
		return refuse(slot, &why);
	if (!slot->absence)
		put_on_perf(slot, STEADY_SOURCE_PMU, event->modes);
	slot->busy = result ? &cause_busy : NULL;
	return 0;
}

static void put_on_translator(struct slot *slot)
{
	slot->source = STEADY_SOURCE_TRANSLATOR;
	slot->on_perf = false;
	slot->absence = slot->busy = NULL;
	slot->silent_terms = 0;
}

static bool prefers_translator(const struct scope *scope)
{
	const struct steady_options *options = &scope->options;

	return options->source == STEADY_SOURCE_TRANSLATOR || scope->must_translate ||
	       scope->under_translator ||
	       (options->scope == STEADY_SCOPE_COMMAND &&
		(options->per_thread || options->per_process));
}

static int choose_flow(struct survey *survey, struct slot *slot)
{
	const struct scope *scope = survey->scope;
	const struct translator_gap *gap;
	int result;

	if (slot->event->term_count && !prefers_translator(scope)) {
		result = choose_pmu(survey, slot);
		if (result || (slot->on_perf && !slot->busy && event_is_on_every_core(slot->event)))
			return result;
	}
	gap = translator_unavailable();
	if (!gap) {
		put_on_translator(slot);
		return 0;
	}
	if (slot->on_perf || slot->absence)
		return 0;
	if (slot->event->term_count && scope->options.source == STEADY_SOURCE_AUTO &&
	    !scope->must_translate)
		return choose_pmu(survey, slot);
	return attach(slot, &slot->absence, note_from_words(gap->cause, gap->detail, gap->remedy));
}

int sources_choose(struct survey *survey, struct slot *slot)
{
	const struct scope *scope = survey->scope;
	const struct event *event = slot->event;

	slot->usage = USAGE_NONE;
	switch (event->kind) {
	case EVENT_WALL_TIME:
		slot->source = STEADY_SOURCE_KERNEL;
		return 0;
	case EVENT_MODE_TIME:
		return choose_mode_time(scope, slot);
	case EVENT_SOFTWARE:
		return choose_software(survey, slot);
	case EVENT_DEVICE:
		return choose_pmu(survey, slot);
	default:
		break;
	}
	if (scope->options.source == STEADY_SOURCE_KERNEL) {
		slot->absence = &cause_wrong_source;
		return 0;
	}
	if (event->flow != EVENT_FLOW_NONE && scope->can_translate &&
	    scope->options.source != STEADY_SOURCE_PMU)
		return choose_flow(survey, slot);
	return choose_pmu(survey, slot);
}

int sources_choose_all(struct steady_set *set)
{
	struct survey survey = { .scope = &set->scope };
	const struct steady_options *options = &set->scope.options;
	struct translator_request *request = &set->translation.request;
	bool translated = set->scope.must_translate && !translator_unavailable();

	for (int i = 0; i < set->size; i++) {
		int result = sources_choose(&survey, &set->slots[i]);

		if (result)
			return result;
		set->slots[i].checks_children = set->slots[i].usage != USAGE_NONE &&
						options->scope == STEADY_SCOPE_COMMAND &&
						may_count(&survey, false);
		translated |= set->slots[i].source == STEADY_SOURCE_TRANSLATOR;
	}
	if (!translated)
		return 0;
	*request = (struct translator_request){
		.events = 1U << TRANSLATOR_INSTRUCTIONS,
		.profile = options->profile,
		.stacks = options->stacks,
		.threads = options->threads,
		.whole_command = options->threads && options->whole_command,
		.rows = options->per_thread || options->per_process,
		.stable = options->stable,
		.seeded = options->seeded,
		.real_timing = options->real_timing,
		.disturbance = options->disturbance,
		.seed = options->seed,
	};
	/* A PMU would count the translator's own code too, so that takes all that it can count. */
	for (int i = 0; i < set->size; i++) {
		enum event_flow flow = set->slots[i].event->flow;

		if (set->slots[i].event->kind == EVENT_HARDWARE && flow != EVENT_FLOW_NONE) {
			put_on_translator(&set->slots[i]);
			request->events |= event_flows(set->slots[i].event);
		}
	}
	return 0;
}
