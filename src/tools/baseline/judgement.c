#include "tools/baseline/judgement.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/error.h"
#include "base/options.h"

const char *steady_gate_outcome_name(enum steady_gate_outcome outcome)
{
	static const char *const names[] = {
		[STEADY_GATE_FAILED] = "failed", [STEADY_GATE_UNDECIDED] = "undecided",
		[STEADY_GATE_PASSED] = "passed", [STEADY_GATE_RECORDED] = "recorded",
		[STEADY_GATE_NEW] = "new",	 [STEADY_GATE_NOT_RUN] = "not-run",
		[STEADY_GATE_PRUNED] = "pruned",
	};

	return (unsigned)outcome < sizeof(names) / sizeof(*names) ? names[outcome] : "unknown";
}

static void *keep(struct judgement *judgement, void *allocation)
{
	if (allocation && array_append(&judgement->allocations, allocation))
		return allocation;
	free(allocation);
	judgement->out_of_memory = true;
	return NULL;
}

void *judgement_copy(struct judgement *judgement, const void *data, size_t size)
{
	void *copy = keep(judgement, malloc(size));

	return copy ? memcpy(copy, data, size) : NULL;
}

const char *judgement_text(struct judgement *judgement, const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	return keep(judgement, text) ?: "";
}

struct digits amount_text(double amount)
{
	uint64_t hundredths = (uint64_t)llround(fmin(fabs(amount), 100) * 100);
	struct digits text = digits((uint64_t)llround(fabs(amount)));

	if (hundredths % 100)
		snprintf(text.text, sizeof(text.text), "%" PRIu64 ".%02" PRIu64, hundredths / 100,
			 hundredths % 100);
	return text;
}

void judgement_refuse(struct judgement *judgement)
{
	judgement->public.outcome = STEADY_GATE_UNDECIDED;
	judgement->public.error = &judgement->error;
}

void judgement_ask_to_record(struct judgement *judgement, const char *what)
{
	if (judgement->rules.how_to_update)
		error_set_remedy(&judgement->error, "to %s, %s", what,
				 judgement->rules.how_to_update);
	else
		error_set_remedy(&judgement->error, "%s", what);
	judgement_refuse(judgement);
}

static int check_limits(const struct steady_rules *rules, struct steady_error *error)
{
	if (!isfinite(rules->limit) || rules->limit < 0)
		return error_set(error, EINVAL, "bad-limit",
				 "the limit must be a percentage of 0 or more, not %g",
				 rules->limit);
	for (size_t i = 0; i < rules->limit_count; i++) {
		if (!rules->limits[i].event || !isfinite(rules->limits[i].percent))
			return error_set(error, EINVAL, "bad-limit",
					 "each limit needs an event and a percentage");
	}
	return 0;
}

struct judgement *judgement_begin(const char *name, struct steady_cost *before,
				  struct steady_cost *after, const struct steady_rules *rules)
{
	struct judgement *judgement = calloc(1, sizeof(*judgement));

	if (!judgement)
		return NULL;
	judgement->public = (struct steady_judgement){
		.name = judgement_text(judgement, "%s", name ?: ""),
		.outcome = STEADY_GATE_PASSED,
		.before = steady_cost_share(before),
		.after = steady_cost_share(after),
	};
	if (options_copy(&judgement->rules, sizeof(*rules), rules, "steady_rules",
			 &judgement->error) < 0 ||
	    check_limits(&judgement->rules, &judgement->error) < 0)
		judgement_refuse(judgement);
	if (after && after->has_limit) {
		judgement->rules.has_limit = true;
		judgement->rules.limit = after->limit;
	}
	return judgement;
}

struct steady_judgement *judgement_end(struct judgement *judgement)
{
	struct steady_judgement *public;

	if (!judgement)
		return NULL;
	public = &judgement->public;
	if (judgement->out_of_memory) {
		steady_judgement_free(public);
		return NULL;
	}
	public->events = (const struct steady_event_change *const *)judgement->events.items;
	public->event_count = judgement->events.count;
	public->culprits = (const struct steady_culprit *const *)judgement->culprits.items;
	public->culprit_count = judgement->culprits.count;
	public->functions = judgement->functions.items;
	public->function_count = judgement->functions.count;
	public->notes = judgement->notes.items;
	public->note_count = judgement->notes.count;
	return public;
}

void steady_judgement_free(struct steady_judgement *public)
{
	struct judgement *judgement = (struct judgement *)public;

	if (!judgement)
		return;
	steady_cost_free(public->before);
	steady_cost_free(public->after);
	for (size_t i = 0; i < judgement->allocations.count; i++)
		free(judgement->allocations.items[i]);
	free(judgement->allocations.items);
	free(judgement->events.items);
	free(judgement->culprits.items);
	free(judgement->functions.items);
	free(judgement->notes.items);
	free(judgement);
}
