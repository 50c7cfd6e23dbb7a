/* Calls by core, as one page that needs no script, font or other file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/html.h"
#include "render/cores.h"

#define BINS 120
#define PLOT_HEIGHT 52
#define TIMELINE_HEIGHT 110

static const char style[] =
	":root{color-scheme:light dark;--ink:#1c2330;--dim:#5b6575;--line:#d9dee6;--paper:#fff;"
	"--card:#f5f7fa;--base:#9fb0c6;--warm:#3b76c4;--first:#d9480f;--idle:#2b8a3e}"
	"@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--dim:#9aa5b5;--line:#39414e;"
	"--paper:#14181f;--card:#1d232d;--base:#56657a;--warm:#6aa3ee;--first:#ff8a50}}"
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:960px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}"
	"h1{font-size:22px;margin:0}h2{font-size:17px;margin:26px 0 4px}h3{font-size:15px;margin:0}"
	"p{margin:4px 0}.dim{color:var(--dim);font-size:13px}i{background:currentColor}"
	".key{margin-right:14px;white-space:nowrap}"
	".key i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px}"
	".chart{display:grid;grid-template-columns:max-content max-content 1fr max-content;"
	"gap:3px 12px;align-items:center;margin-top:10px}"
	".chart>:nth-child(4n){text-align:right;font-variant-numeric:tabular-nums}"
	".bar{display:flex;height:18px}.bar i{min-width:1px}.grid{stroke:var(--line)}"
	"svg{width:100%;display:block;overflow:visible;fill:currentColor}"
	"text{fill:var(--dim);font-size:12px}.deadline{stroke:#e03131;stroke-dasharray:5}"
	".warm{color:var(--warm)}.first{color:var(--first)}.idle{color:var(--idle)}"
	".base{color:var(--base)}.unexplained{color:var(--dim);background:"
	"repeating-linear-gradient(45deg,var(--dim) 0 2px,transparent 2px 5px)}"
	".page-faults{color:#e8590c}.off-cpu{color:#7048e8}.preemption{color:#c2255c}"
	".migration{color:#f783ac}.halted{color:#a61e1e}.kernel-time{color:#8d6e63}"
	".low-frequency{color:#f2b705}.cold-caches{color:#15aabf}.deep-idle{color:#364fc7}"
	".different-work{color:#2f9e44}.slower-core{color:#94d82d}.busy-sibling{color:#cc5de8}"
	"article{background:var(--card);border-radius:6px;padding:10px 14px;margin:8px 0}"
	"table{display:block;overflow:auto;max-height:32em;border-collapse:collapse;font-size:13px;"
	"margin:8px 0;font-variant-numeric:tabular-nums;white-space:nowrap}"
	"td,th{padding:3px 10px;border-bottom:1px solid var(--line)}";

/* Release @text, which may be NULL. */
static void write_note(FILE *out, const char *lead, char *text)
{
	if (!text)
		return;
	fprintf(out, "<p class=dim>%s", lead);
	html_write_text(out, text);
	fputs("</p>\n", out);
	free(text);
}

static void write_key(FILE *out, const char *class, const char *label)
{
	fprintf(out, "<span class=key><i class=%s></i>%s</span> ", class, label);
}

/* Each cause of a typical or a slow call, once. */
static void write_cause_keys(FILE *out, const struct steady_cores *cores)
{
	const struct steady_finding *f;
	char seen[512] = "";

	fputs("<p class=dim>", out);
	write_key(out, "base", "base");
	for (struct cores_row row = { 0 }; cores_next_notable(cores, &row);) {
		for (size_t i = 0; (f = cores_finding(&row, i)); i++) {
			if (strstr(seen, f->cause))
				continue;
			strncat(seen, f->cause, sizeof(seen) - strlen(seen) - 1);
			write_key(out, f->cause, f->cause);
		}
	}
	write_key(out, "unexplained", "unexplained");
	fputs("</p>\n", out);
}

static void write_segment(FILE *out, const char *cause, uint64_t ns, uint64_t longest)
{
	double percent = 100 * (double)ns / (double)longest;

	if (percent >= 0.1)
		fprintf(out, "<i class=%s style='width:%.2f%%' title='%s: %s'></i>", cause, percent,
			cause, text_duration(ns).text);
}

static void write_split(FILE *out, const struct steady_cores *cores)
{
	uint64_t longest = cores_longest_typical(cores);
	const struct steady_finding *f;

	fputs("<section id=split><h2>A typical call, by cause</h2>\n", out);
	write_cause_keys(out, cores);
	fputs("<div class=chart>\n", out);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		fprintf(out, row.opens_core ? "<b>CPU %d</b>" : "<b></b>", row.core->cpu);
		fprintf(out, "<span>%s</span><div class=bar data-cpu=%d data-phase=%s>",
			cores_phase_label(row.phase), row.core->cpu, steady_phase_name(row.phase));
		write_segment(out, "base", row.calls->base_ns, longest);
		for (size_t i = 0; (f = cores_finding(&row, i)); i++)
			write_segment(out, f->cause, f->ns, longest);
		write_segment(out, "unexplained", row.calls->unexplained_ns, longest);
		fprintf(out, "</div><span>%s</span>\n", text_duration(row.calls->typical_ns).text);
	}
	fputs("</div></section>\n", out);
}

/* A logarithmic axis of time, in powers of ten. */
struct axis {
	double low, high;
};

static double power_of(uint64_t ns)
{
	return log10(ns ? (double)ns : 1);
}

static struct axis axis_for(const struct steady_cores *cores)
{
	struct axis axis = { INFINITY, 0 };

	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		axis.low = fmin(axis.low, power_of(row.calls->min_ns) - 0.2);
		axis.high = fmax(axis.high, power_of(row.calls->max_ns) + 0.2);
	}
	return axis;
}

static double percent_at(struct axis axis, uint64_t ns)
{
	return 100 * (power_of(ns) - axis.low) / (axis.high - axis.low);
}

static void write_ticks(FILE *out, struct axis axis, bool labels)
{
	static const int steps[] = { 1, 2, 5 };
	int step_count = axis.high - axis.low < 3.5 ? 3 : 1;

	for (uint64_t decade = 1; power_of(decade) < axis.high; decade *= 10) {
		for (int i = 0; i < step_count; i++) {
			uint64_t ns = decade * steps[i];
			double x = percent_at(axis, ns);

			if (x < 0 || x > 100)
				continue;
			if (labels)
				fprintf(out, "<text x=%.2f%% y=13 text-anchor=middle>%s</text>", x,
					text_duration(ns).text);
			else
				fprintf(out, "<line class=grid x1=%.2f%% x2=%.2f%% y2=%d />", x, x,
					PLOT_HEIGHT);
		}
	}
}

/* Warm calls are many, so they make bars. The others are few, and make a row of dots each. */
static void write_bins(FILE *out, struct axis axis, const struct steady_core *core,
		       enum steady_phase phase)
{
	const struct steady_calls *calls = steady_core_calls(core, phase);
	size_t bins[BINS] = { 0 }, fullest = 1;
	double width = 100.0 / BINS;

	for (size_t i = 0; calls && i < calls->count; i++) {
		size_t *bin = &bins[(int)(percent_at(axis, calls->samples[i]->ns) / width)];

		fullest = ++*bin > fullest ? *bin : fullest;
	}
	for (int i = 0; i < BINS; i++) {
		double height =
			fmax(2, (PLOT_HEIGHT - 4) * sqrt((double)bins[i] / (double)fullest));
		double ns = pow(10, axis.low + (i + 0.5) / BINS * (axis.high - axis.low));
		const char *shape = phase == STEADY_PHASE_WARM ? "rect" : "circle";

		if (!bins[i])
			continue;
		fprintf(out, "<%s class=%s data-calls=%zu ", shape, steady_phase_name(phase),
			bins[i]);
		if (phase == STEADY_PHASE_WARM)
			fprintf(out, "x=%.2f%% width=%.2f%% y=%.1f height=%.1f>", i * width, width,
				PLOT_HEIGHT - height, height);
		else
			fprintf(out, "cx=%.2f%% cy=%d r=4>", (i + 0.5) * width,
				phase == STEADY_PHASE_FIRST ? 12 : 26);
		fprintf(out, "<title>%s %s, near %s</title></%s>", text_count(bins[i]).text,
			steady_phase_name(phase), text_duration((uint64_t)ns).text, shape);
	}
}

static void write_distributions(FILE *out, const struct steady_cores *cores)
{
	struct axis axis = axis_for(cores);

	fputs("<section id=distribution><h2>Every call: first against warm</h2>\n<p class=dim>",
	      out);
	write_key(out, "first", "first calls");
	write_key(out, "warm", "warm calls (height: square root of their number)");
	if (cores->idle_ns)
		write_key(out, "idle", "calls after idle");
	fputs("</p>\n<div class=chart style='gap:6px 12px'>\n", out);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		int cpu = row.core->cpu;

		if (!row.opens_core)
			continue;
		fprintf(out,
			"<b>CPU %d</b><span></span><svg data-cpu=%d height=%d role=img "
			"aria-label='Times of calls on CPU %d'>"
			"<line class=grid x2=100%% y1=%d y2=%d />",
			cpu, cpu, PLOT_HEIGHT, cpu, PLOT_HEIGHT, PLOT_HEIGHT);
		write_ticks(out, axis, false);
		write_bins(out, axis, row.core, STEADY_PHASE_WARM);
		write_bins(out, axis, row.core, STEADY_PHASE_IDLE);
		write_bins(out, axis, row.core, STEADY_PHASE_FIRST);
		fputs("</svg><span></span>\n", out);
	}
	fputs("<b></b><span></span><svg height=16>", out);
	write_ticks(out, axis, true);
	fputs("</svg><span></span></div></section>\n", out);
}

/* Calls are placed by their start or, in a file that lacks that, in the order of their rows. */
struct timeline {
	bool timed;
	double first, last;
	struct axis axis;
};

static double moment(const struct timeline *line, const struct steady_sample *sample)
{
	return line->timed ? (double)sample->start_ns : (double)(uintptr_t)sample;
}

static double timeline_x(const struct timeline *line, const struct steady_sample *sample)
{
	return 100 * (moment(line, sample) - line->first) / (line->last - line->first + 1);
}

static double timeline_y(const struct timeline *line, uint64_t ns)
{
	return TIMELINE_HEIGHT * fmin(1, fmax(0, 1 - percent_at(line->axis, ns) / 100));
}

static struct timeline timeline_for(const struct steady_cores *cores)
{
	struct timeline line = { true, INFINITY, 0, axis_for(cores) };
	const struct steady_sample *sample;

	for (size_t i = 0; (sample = steady_cores_sample(cores, i)); i++)
		line.timed &= known(sample->start_ns);
	for (size_t i = 0; (sample = steady_cores_sample(cores, i)); i++) {
		line.first =
			fmin(line.first, sample->phase < CALL_PHASES ? moment(&line, sample) : NAN);
		line.last =
			fmax(line.last, sample->phase < CALL_PHASES ? moment(&line, sample) : NAN);
	}
	return line;
}

/* A bar spans the times of the calls in a slice of the run, so the page's size has a bound. */
static void write_timeline_bars(FILE *out, const struct timeline *line,
				const struct steady_core *core)
{
	double top[BINS + 1], bottom[BINS + 1];

	for (int i = 0; i <= BINS; i++)
		top[i] = bottom[i] = NAN;
	for (int phase = 0; phase < CALL_PHASES; phase++) {
		const struct steady_calls *calls = steady_core_calls(core, phase);

		for (size_t i = 0; calls && i < calls->count; i++) {
			int bin = (int)(timeline_x(line, calls->samples[i]) * BINS / 100);

			top[bin] = fmin(top[bin], timeline_y(line, calls->samples[i]->ns));
			bottom[bin] = fmax(bottom[bin], timeline_y(line, calls->samples[i]->ns));
		}
	}
	for (int i = 0; i <= BINS; i++)
		if (!isnan(top[i]))
			fprintf(out, "<rect class=base x=%.2f%% width=%.2f%% y=%.1f height=%.1f />",
				100.0 * i / BINS, 100.0 / BINS, top[i], bottom[i] - top[i] + 1);
}

static void write_timeline(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns)
{
	struct timeline line = timeline_for(cores);
	const struct steady_slow_call *call;

	fprintf(out,
		"<section id=timeline><h2>Timeline and slowest calls</h2><p class=dim>Calls from "
		"left to right, %s%s, on a logarithmic scale. Dots are the slowest, by "
		"cause.</p><div class=chart>\n",
		line.timed ? "over " : "in order",
		line.timed ? text_duration((uint64_t)(line.last - line.first)).text : "");
	for (size_t i = 0; i < cores->core_count; i++) {
		const struct steady_core *core = steady_cores_core(cores, i);
		int cpu = core->cpu;

		fprintf(out,
			"<b>CPU %d</b><span></span><svg data-timeline=%d height=%d role=img "
			"aria-label='Calls over time'>",
			cpu, cpu, TIMELINE_HEIGHT);
		for (uint64_t ns = 1; power_of(ns) < line.axis.high; ns *= 10)
			if (power_of(ns) > line.axis.low)
				fprintf(out,
					"<line class=grid x2=100%% y1=%1$.1f y2=%1$.1f /><text "
					"x=100%% dx=4 y=%1$.1f>%2$s</text>",
					timeline_y(&line, ns), text_duration(ns).text);
		write_timeline_bars(out, &line, core);
		if (deadline_ns)
			fprintf(out, "<line class=deadline x2=100%% y1=%1$.1f y2=%1$.1f />",
				timeline_y(&line, deadline_ns));
		for (size_t slow = 0; (call = steady_cores_slowest(cores, slow)); slow++)
			if (call->sample->cpu == (uint64_t)cpu)
				fprintf(out,
					"<circle class=%1$s cx=%2$.2f%% cy=%3$.1f r=4><title>%4$s: "
					"%1$s</title></circle>",
					cores_main_cause(call), timeline_x(&line, call->sample),
					timeline_y(&line, call->sample->ns),
					text_duration(call->sample->ns).text);
		fputs("</svg><span style=width:3em></span>\n", out);
	}
	fputs("</div>\n", out);
	table_finish_html(cores_slowest_table(cores, SIZE_MAX), out);
	fputs("</section>\n", out);
}

static void write_findings(FILE *out, const struct steady_cores *cores)
{
	const struct steady_finding *f;

	fputs("<section id=findings><h2>Findings</h2>\n", out);
	for (struct cores_row row = { 0 }; cores_next_notable(cores, &row);) {
		fprintf(out, "<article><h3>%s</h3>\n", row.heading);
		for (size_t i = 0; (f = cores_finding(&row, i)); i++) {
			fprintf(out, "<p><b class=key><i class=%s></i>%s, %.0f%%</b>", f->cause,
				f->cause, 100 * f->share);
			html_write_text(out, f->detail);
			fprintf(out, "<br><em>%s</em></p>\n", f->remedy);
		}
		write_note(out, "", cores_remainder_text(&row));
		fputs("</article>\n", out);
	}
	if (!cores_next_notable(cores, &(struct cores_row){ 0 }))
		fputs("<p>No difference stands out from the noise.</p>", out);
	fputs("</section>\n", out);
}

static void write_figures(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns)
{
	struct table *counters = cores_counter_table(cores), *events = cores_event_table(cores);

	fputs("<section id=figures><h2>Figures</h2>\n", out);
	table_finish_html(cores_time_table(cores, deadline_ns, NULL), out);
	if (counters)
		table_finish_html(counters, out);
	if (events)
		table_finish_html(events, out);
	for (size_t i = 0; i < cores->core_count + cores->event_count; i++)
		write_note(out, "", cores_note_text(cores, i));
	fputs("</section>\n", out);
}

void cores_write_html(FILE *out, const struct steady_cores *cores, uint64_t deadline_ns)
{
	fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	      "<meta name=viewport content='width=device-width,initial-scale=1'>\n<title>",
	      out);
	html_write_text(out, cores->name);
	fprintf(out, ": steadycount cores</title>\n<style>%s</style></head>\n<body><h1>", style);
	html_write_text(out, cores->name);
	fputs("</h1>\n", out);
	write_note(out, "Measured by steadycount ", cores_run_text(cores));
	write_note(out, "", cores_deadline_text(cores, deadline_ns));
	if (steady_cores_slowest(cores, 0)) {
		write_split(out, cores);
		write_timeline(out, cores, deadline_ns);
		write_distributions(out, cores);
		write_findings(out, cores);
		write_figures(out, cores, deadline_ns);
	} else {
		fputs("<p>No call was recorded.</p>\n", out);
	}
	fputs("</body></html>\n", out);
}
