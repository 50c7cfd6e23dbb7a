/* The rows, figures and sentences that the text and the page both show. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/message.h"

bool cores_next_row(const struct steady_cores *cores, struct cores_row *row)
{
	const struct steady_core *previous = row->core;

	do {
		row->core = steady_cores_core(cores, row->next / CALL_PHASES);
		row->phase = row->next++ % CALL_PHASES;
		row->calls = row->core ? steady_core_calls(row->core, row->phase) : NULL;
	} while (row->core && !row->calls);
	row->opens_core = row->core != previous;
	return row->core;
}

const struct steady_finding *cores_finding(const struct cores_row *row, size_t index)
{
	const struct steady_finding *finding;

	if (row->slow)
		return steady_slow_call_finding(row->slow, index);
	for (size_t i = 0; (finding = steady_core_finding(row->core, i)); i++)
		if (finding->phase == row->phase && index-- == 0)
			break;
	return finding;
}

uint64_t cores_misses(const struct steady_calls *calls, uint64_t deadline_ns)
{
	uint64_t misses = 0;

	if (!deadline_ns)
		return STEADY_UNKNOWN;
	for (size_t i = 0; i < calls->count; i++)
		misses += calls->samples[i]->ns > deadline_ns;
	return misses;
}

uint64_t cores_all_misses(const struct steady_cores *cores, uint64_t deadline_ns)
{
	uint64_t misses = 0;

	if (!deadline_ns)
		return STEADY_UNKNOWN;
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		misses += cores_misses(row.calls, deadline_ns);
	return misses;
}

size_t cores_call_count(const struct steady_cores *cores)
{
	size_t count = 0;

	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		count += row.calls->count;
	return count;
}

const char *cores_main_cause(const struct steady_slow_call *call)
{
	const struct steady_finding *finding, *most = NULL;

	for (size_t i = 0; (finding = steady_slow_call_finding(call, i)); i++)
		most = most && most->ns >= finding->ns ? most : finding;
	return most ? most->cause : "unexplained";
}

/* Return: how many of the slowest calls from @first on stand out for the cause that @like does. */
static size_t count_alike(const struct steady_cores *cores, const struct steady_slow_call *like,
			  size_t first)
{
	const struct steady_slow_call *call;
	size_t count = 0;

	while ((call = steady_cores_slowest(cores, first++)))
		count +=
			call->stands_out && !strcmp(cores_main_cause(call), cores_main_cause(like));
	return count;
}

bool cores_next_notable(const struct steady_cores *cores, struct cores_row *row)
{
	const struct steady_slow_call *call;
	char subject[100] = "";

	while (!*subject && cores_next_row(cores, row))
		if (row->calls->settle || cores_finding(row, 0))
			snprintf(subject, sizeof(subject), "CPU %d, %s: a typical call takes",
				 row->core->cpu, cores_phase_label(row->phase));
	while (!*subject && (call = steady_cores_slowest(cores, row->next_slow++))) {
		size_t alike = count_alike(cores, call, 0);

		if (!call->stands_out || count_alike(cores, call, row->next_slow) + 1 < alike)
			continue;
		row->calls = call->calls;
		row->slow = call;
		snprintf(subject, sizeof(subject),
			 "Slow calls, %s (%zu listed): the worst, on CPU %d, took",
			 cores_main_cause(call), alike, (int)call->sample->cpu);
	}
	if (*subject)
		snprintf(row->heading, sizeof(row->heading), "%s %s, against a base of %s", subject,
			 text_duration(row->calls->typical_ns).text,
			 text_duration(row->calls->base_ns).text);
	return *subject;
}

const char *cores_phase_label(enum steady_phase phase)
{
	return phase == STEADY_PHASE_IDLE ? "after idle" : steady_phase_name(phase);
}

uint64_t cores_longest_typical(const struct steady_cores *cores)
{
	uint64_t longest = 1;

	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		longest = row.calls->typical_ns > longest ? row.calls->typical_ns : longest;
	return longest;
}

/* Add to *@text, which may be NULL, with @separator before it unless it comes first. */
__attribute__((format(printf, 3, 4))) static void append(char **text, const char *separator,
							 const char *format, ...)
{
	char *more = NULL, *whole = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&more, format, arguments) < 0 ||
	    asprintf(&whole, "%s%s%s", *text ? *text : "", *text ? separator : "", more) < 0)
		cli_out_of_memory();
	va_end(arguments);
	free(more);
	free(*text);
	*text = whole;
}

char *cores_run_text(const struct steady_cores *cores)
{
	char *text = NULL;

	append(&text, "", "on %zu CPU%s", cores->core_count, cores->core_count == 1 ? "" : "s");
	if (cores->idle_ns && known(cores->idle_ns))
		append(&text, ", ", "also after %s idle", text_duration(cores->idle_ns).text);
	if (known(cores->held_latency_us))
		append(&text, ", ", "with wake-up latency held to %s us",
		       text_count(cores->held_latency_us).text);
	return text;
}

char *cores_deadline_text(const struct steady_cores *cores, uint64_t deadline_ns)
{
	char *text = NULL;

	if (deadline_ns)
		append(&text, "", "%s of %s calls missed the deadline of %s.",
		       text_count(cores_all_misses(cores, deadline_ns)).text,
		       text_count(cores_call_count(cores)).text, text_duration(deadline_ns).text);
	return text;
}

static char *core_text(const struct steady_core *core)
{
	const struct steady_calls *warm = steady_core_calls(core, STEADY_PHASE_WARM);
	const struct steady_idle_state *state;
	char *text = NULL;

	if (*core->type)
		append(&text, "; ", "type %s", core->type);
	if (known(core->capacity) && core->capacity != 1024)
		append(&text, "; ", "capacity %s of 1,024", text_count(core->capacity).text);
	if (core->sibling >= 0)
		append(&text, "; ", "SMT sibling CPU %d", core->sibling);
	if (isfinite(core->sibling_busy))
		append(&text, ", ", "%.0f%% busy", 100 * core->sibling_busy);
	if (known(core->probe_ns))
		append(&text, "; ", "empty probe %s", text_duration(core->probe_ns).text);
	if (known(core->pair_ns))
		append(&text, ", ", "whole pair %s", text_duration(core->pair_ns).text);
	for (size_t i = 0; (state = steady_core_idle_state(core, i)); i++)
		if (state->entries)
			append(&text, "; ", "entered idle state %s %s times", state->name,
			       text_count(state->entries).text);
	if (warm && warm->instructions_source == STEADY_SOURCE_TRANSLATOR)
		append(&text, "; ", "instructions counted by the translator");
	if (core->overflow)
		append(&text, "; ", "%s later calls found the buffer full and are in no figure",
		       text_count(core->overflow).text);
	return text;
}

char *cores_remainder_text(const struct cores_row *row)
{
	const struct steady_calls *calls = row->calls;
	char *text = NULL;

	append(&text, " ", "Unexplained: %.0f%%.",
	       100 * (double)calls->unexplained_ns / (double)(calls->typical_ns ?: 1));
	if (calls->ruled_out)
		append(&text, " ", "Ruled out: %s.", calls->ruled_out);
	if (calls->settle)
		append(&text, " ", "To settle the cause, count %s.", calls->settle);
	return text;
}

/* Why event @index was not counted, unless an earlier event shares the reason. */
static char *uncounted_text(const struct steady_cores *cores, size_t index)
{
	const struct steady_cores_event *event = steady_cores_event(cores, index), *other;
	char *text = NULL;

	for (size_t i = 0; event->cause && (other = steady_cores_event(cores, i)); i++) {
		if (!other->cause || strcmp(other->cause, event->cause) != 0)
			continue;
		if (i < index)
			return NULL;
		append(&text, ", ", "%s%s", text ? "" : "No counter for ", other->name);
	}
	if (!text)
		return NULL;
	/* Most of these events were not asked for, and a PMU that lacks one needs no remedy. */
	if (strcmp(event->cause, "no-pmu") == 0 || strcmp(event->cause, "unsupported-event") == 0)
		append(&text, " ", "(%s).", event->cause);
	else
		append(&text, " ", "(%s): %s. Remedy: %s.", event->cause, event->detail ?: "",
		       event->remedy ?: "none");
	return text;
}

char *cores_note_text(const struct steady_cores *cores, size_t index)
{
	const struct steady_core *core = steady_cores_core(cores, index);
	char *facts = core ? core_text(core) : NULL, *text = NULL;

	if (facts)
		append(&text, "", "CPU %d: %s", core->cpu, facts);
	free(facts);
	return core ? text : uncounted_text(cores, index - cores->core_count);
}
