/* A set for each of several processes or threads, read as one. */
#include <errno.h>
#include <stdio.h>
#include <steadycount/targets.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/options.h"
#include "events/events.h"
#include "host/host.h"

#define IDS_IN_TEXT 8

struct named_task {
	int id;
	char name[17]; /* kept from the first sight of it, as procfs forgets a task that ends */
};

struct watched_target {
	struct steady_set *set;
	struct named_task task;
	ARRAY(struct named_task) threads; /* in the order of the set's parts */
	bool ended;			  /* before the last lap */
	struct steady_reading *totals, *laps;
};

struct event_total {
	bool is_wall_time; /* it passes for all targets at once, so it is not added up */
	uint64_t highest;
};

struct steady_targets {
	ARRAY(struct watched_target) members;
	enum steady_part_kind kind; /* of part that each member is, if there are several */
	size_t size;
	size_t awaited; /* the members before this one have ended */
	bool was_read;	/* since the start, so the members hold readings */
	char *text;
	struct event_total *events;
	struct steady_reading *scratch; /* the totals and laps of one part */
};

#define for_each_member(name, targets)                                            \
	for (struct watched_target *name = (targets)->members.items; /* NOLINT */ \
	     (name) < (targets)->members.items + (targets)->members.count; (name)++)

static struct steady_set *first_set(const struct steady_targets *targets)
{
	return targets->members.items->set;
}

static void name_task(struct named_task *task, int id)
{
	*task = (struct named_task){ .id = id };
	if (id > 0)
		host_text(task->name, sizeof(task->name), "/proc/%d/comm", id);
}

static int add_member(struct steady_targets *targets, const char *events,
		      const struct steady_options *options, struct steady_error *error)
{
	struct watched_target member = { .set = steady_open(events, options, error) };

	if (!member.set)
		return error->code == ESRCH ? -ESRCH : -EINVAL;
	targets->size = steady_size(member.set);
	member.totals = calloc(2 * targets->size + 1, sizeof(*member.totals));
	member.laps = member.totals + targets->size;
	name_task(&member.task, options->pid);
	if (member.totals && array_append(&targets->members, .set = member.set)) {
		targets->members.items[targets->members.count - 1] = member;
		return 0;
	}
	free(member.totals);
	steady_close(member.set);
	error_no_memory(error);
	return -ENOMEM;
}

/* Return: the events of the first set, to free(); or NULL. */
static char *note_events(struct steady_targets *targets)
{
	char *names = NULL;
	size_t size;
	FILE *out = open_memstream(&names, &size);

	for (size_t i = 0; out && i < targets->size; i++) {
		struct steady_reading reading;
		struct event_list list;

		steady_forecast(first_set(targets), i, &reading);
		(void)fprintf(out, "%s%s", i ? "," : "", reading.event);
		if (event_list_parse(reading.event, &list, NULL) < 0)
			continue;
		targets->events[i].is_wall_time = list.events->kind == EVENT_WALL_TIME;
		event_list_free(&list);
	}
	return out && fclose(out) == 0 ? names : NULL;
}

/* Make "process 7 and its threads, while on CPU 3" speak of them all. */
static int describe(struct steady_targets *targets)
{
	const char *first = steady_scope_text(first_set(targets));
	size_t count = targets->members.count, size;
	bool processes = targets->kind == STEADY_PART_PROCESS;
	FILE *out = open_memstream(&targets->text, &size);

	if (!out)
		return -ENOMEM;
	(void)fputs(processes ? "processes" : "threads", out);
	for (size_t i = 0; i < count && i < IDS_IN_TEXT; i++)
		(void)fprintf(out, "%s %d", i ? "," : "", targets->members.items[i].task.id);
	if (count > IDS_IN_TEXT)
		(void)fprintf(out, " and %zu more", count - IDS_IN_TEXT);
	(void)fprintf(out, "%s%s", processes ? " and their threads" : "", strchrnul(first, ','));
	return fclose(out) ? -ENOMEM : 0;
}

static int add_others(struct steady_targets *targets, const char *events,
		      struct steady_options options, const struct steady_tasks *tasks,
		      struct steady_error *error)
{
	char *usual;
	int result = 0;

	targets->kind =
		options.scope == STEADY_SCOPE_THREAD ? STEADY_PART_THREAD : STEADY_PART_PROCESS;
	targets->events = calloc(targets->size + 1, sizeof(*targets->events));
	targets->scratch = calloc(2 * targets->size + 1, sizeof(*targets->scratch));
	usual = targets->events && targets->scratch ? note_events(targets) : NULL;
	if (!usual)
		return error_no_memory(error);
	options.delay_ms = 0; /* they start after the first, which waits */
	for (size_t i = 1; i < tasks->count && !result; i++) {
		options.pid = tasks->ids[i];
		result = add_member(targets, events ?: usual, &options, error);
		if (result == -ESRCH && tasks->count - i <= tasks->optional)
			result = 0;
	}
	free(usual);
	if (!result && targets->members.count > 1 && describe(targets))
		return error_no_memory(error);
	return result;
}

/* Return: what is wrong with @tasks, or NULL. */
static const char *tasks_fault(const struct steady_tasks *tasks,
			       const struct steady_options *options)
{
	if (options->scope != STEADY_SCOPE_THREAD && options->scope != STEADY_SCOPE_PROCESS)
		return "tasks need the scope of a thread or of a process";
	if (tasks->count > 1 && options->repeats > 1)
		return "repeats take one target, as medians do not add up";
	for (size_t i = 0; i < tasks->count; i++) {
		if (tasks->ids[i] <= 0)
			return "the ID of a task is 1 or more";
		for (size_t earlier = 0; earlier < i; earlier++)
			if (tasks->ids[earlier] == tasks->ids[i])
				return "a task is listed twice, and would be counted twice";
	}
	return NULL;
}

static int add_members(struct steady_targets *targets, const char *events,
		       const struct steady_options *given, const struct steady_tasks *tasks,
		       struct steady_error *error)
{
	struct steady_options options = { 0 };
	const char *fault;
	int result = options_copy(&options, offsetof(struct steady_options, reserved), given,
				  "steady_options", error);

	options.size = sizeof(options);
	if (result || !tasks || !tasks->count)
		return result ?: add_member(targets, events, &options, error);
	fault = tasks_fault(tasks, &options);
	if (fault)
		return error_set(error, EINVAL, "bad-options", "%s", fault);
	options.pid = tasks->ids[0];
	result = add_member(targets, events, &options, error);
	return result || tasks->count == 1 ? result
					   : add_others(targets, events, options, tasks, error);
}

struct steady_targets *steady_targets_open(const char *events, const struct steady_options *options,
					   const struct steady_tasks *tasks,
					   struct steady_error *error)
{
	struct steady_targets *targets = calloc(1, sizeof(*targets));
	struct steady_error unwanted;

	if (!targets)
		error_no_memory(error);
	else if (add_members(targets, events, options, tasks, error ?: &unwanted) == 0)
		return targets;
	steady_targets_close(targets);
	return NULL;
}

void steady_targets_close(struct steady_targets *targets)
{
	if (!targets)
		return;
	for_each_member(member, targets)
	{
		steady_close(member->set);
		free(member->totals);
		free(member->threads.items);
	}
	free(targets->members.items);
	free(targets->text);
	free(targets->events);
	free(targets->scratch);
	free(targets);
}

struct steady_set *steady_targets_set(const struct steady_targets *targets, size_t index)
{
	return index < targets->members.count ? targets->members.items[index].set : NULL;
}

const char *steady_targets_scope_text(const struct steady_targets *targets)
{
	return targets->text ?: steady_scope_text(first_set(targets));
}

static int call_each(struct steady_targets *targets, int (*call)(struct steady_set *set))
{
	int result = 0;

	for_each_member(member, targets) result = result ?: call(member->set);
	return result;
}

int steady_targets_start(struct steady_targets *targets)
{
	/* A fresh interval owes nothing to the totals of the one before. */
	for (size_t i = 0; targets->events && i < targets->size; i++)
		targets->events[i].highest = 0;
	for_each_member(member, targets)
	{
		member->ended = false;
		memset(member->laps, 0, targets->size * sizeof(*member->laps));
	}
	targets->was_read = false;
	return call_each(targets, steady_start);
}

int steady_targets_stop(struct steady_targets *targets)
{
	return call_each(targets, steady_stop);
}

bool steady_targets_next_run(struct steady_targets *targets)
{
	bool more = false;

	for_each_member(member, targets) more |= steady_next_run(member->set);
	return more;
}

/* The sum keeps the reason of its worst term, and the least coverage. */
static void add_reading(struct steady_reading *sum, const struct steady_reading *term,
			bool is_wall_time)
{
	struct steady_reading before = *sum;
	enum steady_status better = before.status < term->status ? before.status : term->status;

	if (term->status > before.status)
		*sum = *term;
	if (sum->status == STEADY_MISSING && better != STEADY_MISSING)
		sum->status = STEADY_PARTIAL;
	sum->status = steady_status_combine(sum->status, better);
	sum->source = before.source ?: term->source;
	sum->coverage = before.coverage < term->coverage ? before.coverage : term->coverage;
	if (is_wall_time)
		sum->value = before.value > term->value ? before.value : term->value;
	else
		sum->value = before.value + term->value;
}

/* @sums may be NULL. */
static void add_readings(const struct steady_targets *targets, const struct watched_target *member,
			 struct steady_reading *sums, const struct steady_reading *terms)
{
	for (size_t i = 0; sums && i < targets->size; i++) {
		if (member == targets->members.items)
			sums[i] = terms[i];
		else
			add_reading(&sums[i], &terms[i], targets->events[i].is_wall_time);
	}
}

int steady_targets_forecast(struct steady_targets *targets, size_t index,
			    struct steady_reading *reading)
{
	int result = steady_forecast(first_set(targets), index, reading);

	for (size_t i = 1; i < targets->members.count && !result; i++) {
		result = steady_forecast(targets->members.items[i].set, index, targets->scratch);
		add_reading(reading, targets->scratch, false);
	}
	return result;
}

int steady_targets_read_all(struct steady_targets *targets, struct steady_reading *readings)
{
	int result = 0;

	for_each_member(member, targets)
	{
		result = result ?: steady_read_all(member->set, member->totals);
		add_readings(targets, member, readings, member->totals);
	}
	targets->was_read = !result;
	return result;
}

/* A target that has ended does no more work, though procfs can no longer say so. */
static int lap_member(const struct steady_targets *targets, struct watched_target *member)
{
	bool ended = member->ended || steady_target_ended(member->set);
	int result = steady_lap(member->set, member->totals, member->laps);

	for (size_t i = 0; member->ended && i < targets->size; i++) {
		struct steady_reading *lap = &member->laps[i];

		if (member->totals[i].status != STEADY_MISSING)
			*lap = (struct steady_reading){ .event = lap->event,
							.source = lap->source,
							.coverage = 1,
							.unit = lap->unit };
	}
	member->ended = ended;
	return result;
}

int steady_targets_lap(struct steady_targets *targets, struct steady_reading *totals,
		       struct steady_reading *laps)
{
	int result = 0;

	if (targets->members.count == 1)
		return steady_lap(first_set(targets), totals, laps);
	for_each_member(member, targets)
	{
		result = result ?: lap_member(targets, member);
		add_readings(targets, member, totals, member->totals);
		add_readings(targets, member, laps, member->laps);
	}
	targets->was_read = !result;
	/* A total never falls, even if one target's value is lost. */
	for (size_t i = 0; i < targets->size; i++) {
		if (totals[i].status != STEADY_MISSING &&
		    totals[i].value < targets->events[i].highest)
			totals[i].value = targets->events[i].highest;
		if (totals[i].status != STEADY_MISSING)
			targets->events[i].highest = totals[i].value;
	}
	return result;
}

static bool parts_are_members(const struct steady_targets *targets, enum steady_part_kind kind)
{
	return targets->members.count > 1 && kind == targets->kind;
}

size_t steady_targets_part_count(struct steady_targets *targets, enum steady_part_kind kind)
{
	size_t count = 0;

	if (parts_are_members(targets, kind))
		return targets->was_read ? targets->members.count : 0;
	if (kind != STEADY_PART_THREAD)
		return steady_part_count(first_set(targets), kind);
	for_each_member(member, targets) count += steady_part_count(member->set, kind);
	return count;
}

/* Until a lap has ended, all that was counted is in the first. */
static void read_member(const struct steady_targets *targets, const struct watched_target *member,
			struct steady_part *part, struct steady_reading *totals,
			struct steady_reading *laps)
{
	*part = (struct steady_part){ -1, -1, -1, member->task.name };
	*(targets->kind == STEADY_PART_THREAD ? &part->tid : &part->pid) = member->task.id;
	memcpy(totals, member->totals, targets->size * sizeof(*totals));
	for (size_t i = 0; laps && i < targets->size; i++)
		laps[i] = member->laps[i].event ? member->laps[i] : totals[i];
}

static int read_thread(struct watched_target *member, size_t index, struct steady_part *part,
		       struct steady_reading *totals, struct steady_reading *laps)
{
	int result = steady_part_read(member->set, STEADY_PART_THREAD, index, part, totals, laps);

	/* The translator names its own rows. */
	if (result || *part->name)
		return result;
	while (member->threads.count <= index)
		if (!array_append(&member->threads, .id = 0))
			return -ENOMEM;
	if (member->threads.items[index].id != part->tid)
		name_task(&member->threads.items[index], part->tid);
	part->name = member->threads.items[index].name;
	return 0;
}

/* All the sets have the same CPUs and kinds of core, unless one could not be opened. */
static int sum_part(struct steady_targets *targets, enum steady_part_kind kind, size_t index,
		    struct steady_part *part, struct steady_reading *totals,
		    struct steady_reading *laps)
{
	struct steady_reading *terms = targets->scratch;
	int result = steady_part_read(first_set(targets), kind, index, part, totals, laps);

	for (size_t i = 1; i < targets->members.count && !result; i++) {
		struct watched_target *member = &targets->members.items[i];
		struct steady_part same;

		if (steady_part_read(member->set, kind, index, &same, terms,
				     terms + targets->size) ||
		    same.cpu != part->cpu)
			for (size_t event = 0; event < 2 * targets->size; event++)
				terms[event] = (struct steady_reading){
					.event = totals[event % targets->size].event,
					.unit = totals[event % targets->size].unit,
					.status = STEADY_MISSING,
					.cause = "not-split",
					.detail = "one of the targets has no count for this part",
					.remedy = "read the total",
				};
		add_readings(targets, member, totals, terms);
		add_readings(targets, member, laps, terms + targets->size);
	}
	return result;
}

int steady_targets_part_read(struct steady_targets *targets, enum steady_part_kind kind,
			     size_t index, struct steady_part *part, struct steady_reading *totals,
			     struct steady_reading *laps)
{
	if (parts_are_members(targets, kind)) {
		if (index >= steady_targets_part_count(targets, kind))
			return -ENOENT;
		read_member(targets, &targets->members.items[index], part, totals, laps);
		return 0;
	}
	if (kind != STEADY_PART_THREAD)
		return sum_part(targets, kind, index, part, totals, laps);
	for_each_member(member, targets)
	{
		size_t count = steady_part_count(member->set, kind);

		if (index < count)
			return read_thread(member, index, part, totals, laps);
		index -= count;
	}
	return -ENOENT;
}

bool steady_targets_ended(struct steady_targets *targets)
{
	for (; steady_target_ended(targets->members.items[targets->awaited].set);
	     targets->awaited++)
		if (targets->awaited + 1 == targets->members.count)
			return true;
	return false;
}

int steady_targets_fd(const struct steady_targets *targets)
{
	return steady_target_fd(targets->members.items[targets->awaited].set);
}
