/* The rows, figures and sentences that the text and the page both show. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/cores.h"
#include "render/message.h"
#include "tools/cores/result.h"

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

const struct steady_finding *cores_next_finding(const struct cores_row *row, size_t *index)
{
	const struct steady_finding *finding;

	while ((finding = steady_core_finding(row->core, (*index)++)))
		if (finding->phase == row->phase)
			break;
	return finding;
}

bool cores_row_is_notable(const struct cores_row *row)
{
	return row->calls->settle || cores_next_finding(row, &(size_t){ 0 });
}

const char *cores_row_label(const struct cores_row *row)
{
	return row->phase == STEADY_PHASE_IDLE ? "after idle" : steady_phase_name(row->phase);
}

uint64_t cores_longest_typical(const struct steady_cores *cores)
{
	uint64_t longest = 1;

	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		longest = row.calls->typical_ns > longest ? row.calls->typical_ns : longest;
	return longest;
}

static const struct short_text nothing;

static struct short_text time_cell(uint64_t ns)
{
	return known(ns) ? text_duration(ns) : nothing;
}

static struct short_text count_cell(uint64_t count)
{
	return known(count) ? text_count(count) : nothing;
}

static struct short_text ratio_cell(double ratio)
{
	return isfinite(ratio) ? text_decimal(ratio, 2) : nothing;
}

static struct short_text share_cell(double share)
{
	struct short_text cell = nothing;

	if (isfinite(share))
		snprintf(cell.text, sizeof(cell.text), "%.0f%%", 100 * share);
	return cell;
}

#define CELL(field, kind)                                           \
	static struct short_text field(const struct cores_row *row) \
	{                                                           \
		return kind##_cell(row->calls->field);              \
	}

CELL(count, count)
CELL(min_ns, time)
CELL(median_ns, time)
CELL(p99_ns, time)
CELL(max_ns, time)
CELL(page_faults, count)
CELL(off_cpu_ns, time)
CELL(switches, count)
CELL(moves, count)
CELL(interrupts, count)
CELL(instructions, count)
CELL(ipc, ratio)
CELL(ghz, ratio)
CELL(utilisation, share)
CELL(kernel_share, share)

const struct cores_column cores_time_columns[] = {
	{ "count", count }, { "min", min_ns }, { "median", median_ns },
	{ "p99", p99_ns },  { "max", max_ns }, { NULL, NULL },
};

const struct cores_column cores_account_columns[] = {
	{ "instructions", instructions },
	{ "IPC", ipc },
	{ "GHz", ghz },
	{ "running", utilisation },
	{ "kernel", kernel_share },
	{ "faults", page_faults },
	{ "off CPU", off_cpu_ns },
	{ "switches", switches },
	{ "moves", moves },
	{ "interrupts", interrupts },
	{ NULL, NULL },
};

/* Add to *@text, which may be NULL, with @separator before it unless it comes first. */
__attribute__((format(printf, 3, 4))) static void append(char **text, const char *separator,
							 const char *format, ...)
{
	char *more = NULL, *whole = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&more, format, arguments) < 0 ||
	    asprintf(&whole, "%s%s%s", *text ? *text : "", *text ? separator : "", more) < 0)
		cli_need(NULL);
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

char *cores_core_text(const struct steady_core *core)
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
		append(&text, ", ", "%s busy", share_cell(core->sibling_busy).text);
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

	append(&text, " ", "Unexplained: %s.",
	       share_cell((double)calls->unexplained_ns / (double)calls->typical_ns).text);
	if (calls->ruled_out)
		append(&text, " ", "Ruled out: %s.", calls->ruled_out);
	if (calls->settle)
		append(&text, " ", "To settle the cause, count %s.", calls->settle);
	return text;
}

char *cores_uncounted_text(const struct steady_cores *cores, size_t index)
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
		append(&text, " ", "(%s): %s. Remedy: %s.", event->cause, event->detail,
		       event->remedy);
	return text;
}
