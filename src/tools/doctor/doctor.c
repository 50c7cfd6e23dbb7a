/* The examination. Its diagnoses are those that readings and errors give. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "events/pmus.h"
#include "tools/doctor/findings.h"

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define NEEDS(ability) (1U << (ability))
#define ABILITIES (STEADY_CAN_TRANSLATE + 1) /* the later ones have checks of their own */
#define LIMITS_MAX (4 * PMUS_MAX_CORE)

/* A source, and the abilities that it needs in order to give a capability. */
struct route {
	enum steady_source source;
	unsigned needs;
};

static const struct capability_rule {
	const char *name, *what;
	struct route routes[2]; /* the first that is open is taken */
} capability_rules[] = {
	{ "instructions",
	  "instructions and branches",
	  { { STEADY_SOURCE_PMU, NEEDS(STEADY_CAN_COUNT_HARDWARE) },
	    { STEADY_SOURCE_TRANSLATOR, NEEDS(STEADY_CAN_TRANSLATE) } } },
	{ "exact",
	  "exact counts, calls, loads and stores",
	  { { STEADY_SOURCE_TRANSLATOR, NEEDS(STEADY_CAN_TRANSLATE) } } },
	{ "software", "times, page faults and context switches", { { STEADY_SOURCE_KERNEL, 0 } } },
	{ "hardware",
	  "cycles and other hardware events",
	  { { STEADY_SOURCE_PMU, NEEDS(STEADY_CAN_COUNT_HARDWARE) } } },
	{ "kernel-mode",
	  "hardware events in kernel mode",
	  { { STEADY_SOURCE_PMU,
	      NEEDS(STEADY_CAN_COUNT_HARDWARE) | NEEDS(STEADY_CAN_COUNT_KERNEL) } } },
	{ "whole-cpu",
	  "whole CPUs and cgroups",
	  { { STEADY_SOURCE_PMU,
	      NEEDS(STEADY_CAN_COUNT_HARDWARE) | NEEDS(STEADY_CAN_COUNT_WHOLE_CPU) },
	    { STEADY_SOURCE_KERNEL, NEEDS(STEADY_CAN_COUNT_WHOLE_CPU) } } },
};

static const struct doctor_check {
	enum steady_topic topic;
	int (*run)(struct steady_error *why);
} checks[] = {
	{ STEADY_TOPIC_COUNTING, check_translated_commands },
	{ STEADY_TOPIC_COUNTING, check_perf_users },
	{ STEADY_TOPIC_COUNTING, check_descriptor_limit },
	{ STEADY_TOPIC_COUNTING, check_locked_memory },
	{ STEADY_TOPIC_TIMING, check_governor },
	{ STEADY_TOPIC_TIMING, check_idle_states },
	{ STEADY_TOPIC_TIMING, check_smt },
	{ STEADY_TOPIC_TIMING, check_isolation },
};

_Static_assert(ABILITIES + LIMITS_MAX + 1 + LENGTH(checks) <= FINDINGS_MAX, "room for all");

struct examination {
	struct steady_checkup checkup; /* first, so that it is the handle */
	struct findings findings;
	struct steady_capability capabilities[LENGTH(capability_rules)];
	struct steady_core_type core_types[PMUS_MAX_CORE];
	const char *obstacles[ABILITIES]; /* the cause that bars each ability, or NULL */
	struct steady_set *set;		  /* owns the strings of @events */
	struct steady_reading *events;
	struct steady_error no_commands; /* why the translator cannot count one */
};

static void try_abilities(struct examination *exam)
{
	for (int ability = 0; ability < ABILITIES; ability++) {
		struct steady_error why = { 0 };

		if (ability == STEADY_CAN_READ_IN_USER_SPACE &&
		    exam->obstacles[STEADY_CAN_COUNT_HARDWARE])
			continue;
		if (!steady_diagnose(ability, &why))
			continue;
		/* The limits have said how many counters are busy. */
		if (why.code == EBUSY)
			exam->obstacles[ability] = findings_cause(&exam->findings, why.cause);
		if (!exam->obstacles[ability])
			exam->obstacles[ability] =
				findings_add(&exam->findings, STEADY_TOPIC_COUNTING, &why);
	}
}

static const char *first_obstacle(const struct examination *exam, unsigned needs)
{
	for (int ability = 0; ability < ABILITIES; ability++)
		if (needs & NEEDS(ability) && exam->obstacles[ability])
			return exam->obstacles[ability];
	return NULL;
}

static struct steady_capability judge(const struct examination *exam,
				      const struct capability_rule *rule)
{
	struct steady_capability capability = { .name = rule->name, .what = rule->what };

	for (size_t i = 0; i < LENGTH(rule->routes) && rule->routes[i].source; i++) {
		capability.cause = first_obstacle(exam, rule->routes[i].needs);
		if (!capability.cause) {
			capability.source = rule->routes[i].source;
			break;
		}
	}
	return capability;
}

static void add_limits(struct examination *exam)
{
	struct steady_error limits[LIMITS_MAX];
	size_t count = steady_limits(limits, LIMITS_MAX);

	/* That counters are few is no fault, and the core types give their number. */
	for (size_t i = 0; i < count; i++)
		if (strcmp(limits[i].cause, "counters") != 0)
			findings_add(&exam->findings, STEADY_TOPIC_COUNTING, &limits[i]);
}

static void add_hybrid(struct examination *exam)
{
	const struct steady_core_type *types = exam->core_types;
	size_t count = exam->checkup.core_type_count, length = 0;
	struct steady_error why;
	char list[PMUS_MAX_CORE * 96];

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++)
		length += snprintf(list + length, sizeof(list) - length, "%s%.40s on CPUs %.40s",
				   i ? ", " : "", types[i].name, types[i].cpus);
	error_set(&why, 0, "hybrid",
		  "there are %zu kinds of core (%s); steadycount counts on all of them, but the "
		  "same work takes different cycles and time on each",
		  count, list);
	error_set_remedy(&why, "to compare runs, keep to one kind: `taskset -pc %s $$`",
			 types[0].cpus);
	findings_add(&exam->findings, STEADY_TOPIC_COUNTING, &why);
}

/* A set does not look for the launcher or make its shared memory until it runs a command. */
static void refuse_if_no_commands(struct examination *exam, struct steady_reading *event)
{
	struct steady_error *why = &exam->no_commands;

	if ((event->source != STEADY_SOURCE_TRANSLATOR && event->source != STEADY_SOURCE_MODEL) ||
	    !check_translated_commands(why))
		return;
	event->status = STEADY_MISSING;
	event->coverage = 0;
	event->cause = why->cause;
	event->detail = why->message;
	event->remedy = why->remedy;
}

static int try_events(struct examination *exam, const char *events,
		      const struct steady_options *options, struct steady_error *error)
{
	struct steady_checkup *checkup = &exam->checkup;

	exam->set = steady_open(events, options, error);
	if (!exam->set)
		return -EINVAL;
	checkup->event_count = steady_size(exam->set);
	checkup->events = exam->events = calloc(checkup->event_count, sizeof(*exam->events));
	if (!exam->events)
		return error_no_memory(error);
	for (size_t i = 0; i < checkup->event_count; i++) {
		struct steady_reading *event = &exam->events[i];

		steady_forecast(exam->set, i, event);
		if (options && options->size > offsetof(struct steady_options, scope) &&
		    options->scope == STEADY_SCOPE_COMMAND)
			refuse_if_no_commands(exam, event);
		if (event->status != STEADY_COUNTED && event->status != STEADY_INFLATED)
			checkup->events_in_full = false;
	}
	return 0;
}

static void examine(struct examination *exam)
{
	struct steady_checkup *checkup = &exam->checkup;

	add_limits(exam);
	try_abilities(exam);
	for (size_t i = 0; i < LENGTH(capability_rules); i++)
		exam->capabilities[i] = judge(exam, &capability_rules[i]);
	checkup->capabilities = exam->capabilities;
	checkup->capability_count = LENGTH(capability_rules);
	checkup->core_types = exam->core_types;
	checkup->core_type_count = steady_core_types(exam->core_types, PMUS_MAX_CORE);
	add_hybrid(exam);
	for (size_t i = 0; i < LENGTH(checks); i++) {
		struct steady_error why;

		if (checks[i].run(&why))
			findings_add(&exam->findings, checks[i].topic, &why);
	}
	checkup->findings = exam->findings.list;
	checkup->finding_count = exam->findings.count;
}

struct steady_checkup *steady_doctor(const char *events, const struct steady_options *options,
				     struct steady_error *error)
{
	struct examination *exam = calloc(1, sizeof(*exam));

	if (!exam) {
		error_no_memory(error);
		return NULL;
	}
	/* Before the events, whose descriptors and pages would count against the limits. */
	examine(exam);
	exam->checkup.events_in_full = true;
	if (events && try_events(exam, events, options, error)) {
		steady_checkup_free(&exam->checkup);
		return NULL;
	}
	return &exam->checkup;
}

void steady_checkup_free(struct steady_checkup *checkup)
{
	struct examination *exam = (struct examination *)checkup;

	if (!exam)
		return;
	steady_close(exam->set);
	free(exam->events);
	free(exam);
}
