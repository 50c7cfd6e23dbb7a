/* The tables that the text and the page both show. A figure that is not known leaves a gap. */
#include <math.h>

#include "render/cores.h"

static void add_time(struct table *table, uint64_t ns)
{
	table_text(table, known(ns) ? text_duration(ns).text : NULL);
}

static void add_count(struct table *table, uint64_t count)
{
	table_text(table, known(count) ? text_count(count).text : NULL);
}

static void add_real(struct table *table, double value, bool is_percent)
{
	if (isfinite(value))
		table_cell(table, is_percent ? "%.0f%%" : "%.2f", value);
	else
		table_text(table, NULL);
}

static void add_label(struct table *table, const struct cores_row *row)
{
	add_count(table, row->opens_core ? (uint64_t)row->core->cpu : STEADY_UNKNOWN);
	table_text(table, cores_phase_label(row->phase));
}

struct table *cores_time_table(const struct steady_cores *cores, uint64_t deadline_ns,
			       void (*add_bar)(struct table *table, const struct cores_row *row,
					       uint64_t longest))
{
	uint64_t longest = cores_longest_typical(cores);
	struct table *table = table_new("rlrrrrrrl");

	table_heading(table, "cpu", "calls", "count", "min", "median", "p99", "max", "missed",
		      "typical call");
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row); table_end_row(table)) {
		add_label(table, &row);
		add_count(table, row.calls->count);
		add_time(table, row.calls->min_ns);
		add_time(table, row.calls->median_ns);
		add_time(table, row.calls->p99_ns);
		add_time(table, row.calls->max_ns);
		add_count(table, cores_misses(row.calls, deadline_ns));
		if (add_bar)
			add_bar(table, &row, longest);
	}
	return table;
}

/* Samples from elsewhere may have nothing but times. */
static bool has_counters(const struct steady_cores *cores)
{
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		const struct steady_calls *calls = row.calls;

		if (known(calls->instructions) || known(calls->page_faults) ||
		    known(calls->off_cpu_ns) || known(calls->switches) || known(calls->moves) ||
		    known(calls->interrupts) || isfinite(calls->ghz) ||
		    isfinite(calls->utilisation) || isfinite(calls->kernel_share))
			return true;
	}
	return false;
}

struct table *cores_counter_table(const struct steady_cores *cores)
{
	if (!has_counters(cores))
		return NULL;

	struct table *table = table_new("rlrrrrrrrrrr");

	table_heading(table, "cpu", "calls", "instructions", "IPC", "GHz", "running", "kernel",
		      "faults", "off CPU", "switches", "moves", "interrupts");
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		const struct steady_calls *calls = row.calls;

		add_label(table, &row);
		add_count(table, calls->instructions);
		add_real(table, calls->ipc, false);
		add_real(table, calls->ghz, false);
		add_real(table, 100 * calls->utilisation, true);
		add_real(table, 100 * calls->kernel_share, true);
		add_count(table, calls->page_faults);
		add_time(table, calls->off_cpu_ns);
		add_count(table, calls->switches);
		add_count(table, calls->moves);
		add_count(table, calls->interrupts);
	}
	return table;
}

struct table *cores_event_table(const struct steady_cores *cores)
{
	static const int phases[] = { STEADY_PHASE_FIRST, STEADY_PHASE_WARM, STEADY_PHASE_IDLE,
				      STEADY_PHASE_EMPTY };
	struct table *table = NULL;

	for (size_t i = 0; i < cores->core_count * cores->event_count; i++) {
		const struct steady_core *core = steady_cores_core(cores, i / cores->event_count);
		size_t event = i % cores->event_count;

		if (steady_cores_event(cores, event)->cause)
			continue;
		if (!table) {
			table = table_new("rlrrrr");
			table_heading(table, "cpu", "event", "first", "warm", "after idle",
				      "empty probe");
		}
		add_count(table, core->cpu);
		table_text(table, steady_cores_event(cores, event)->name);
		for (size_t column = 0; column < sizeof(phases) / sizeof(*phases); column++) {
			const struct steady_calls *calls = steady_core_calls(core, phases[column]);

			add_count(table, calls ? calls->events[event] : STEADY_UNKNOWN);
		}
	}
	return table;
}

struct table *cores_slowest_table(const struct steady_cores *cores, size_t most)
{
	struct table *table = table_new("rrlrrll");
	const struct steady_slow_call *call;

	table_heading(table, "slowest", "cpu", "call", "faults", "off CPU", "main cause", "label");
	for (size_t i = 0; i < most && (call = steady_cores_slowest(cores, i)); i++) {
		add_time(table, call->sample->ns);
		add_count(table, call->sample->cpu);
		table_text(table, cores_phase_label(call->sample->phase));
		add_count(table, call->calls->page_faults);
		add_time(table, call->calls->off_cpu_ns);
		table_text(table, call->finding_count || call->calls->settle
					  ? cores_main_cause(call)
					  : NULL);
		table_text(table, call->label);
	}
	return table;
}
