/* Calls by core, as one page that needs no script, font or other file. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "render/cores.h"
#include "tools/cores/result.h"

#define BINS 120
#define PLOT_HEIGHT 52

static const char style[] =
	":root{color-scheme:light dark;--ink:#1c2330;--dim:#5b6575;--line:#d9dee6;--paper:#fff;"
	"--card:#f5f7fa;--base:#9fb0c6;--warm:#3b76c4;--first:#d9480f;--idle:#2b8a3e}"
	"@media(prefers-color-scheme:dark){:root{--ink:#e4e8ef;--dim:#9aa5b5;--line:#39414e;"
	"--paper:#14181f;--card:#1d232d;--base:#56657a;--warm:#6aa3ee;--first:#ff8a50;--idle:#"
	"58c26d}}"
	"body{font:15px/1.45 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
	"max-width:960px;margin:24px auto;padding:0 16px;overflow-wrap:anywhere}"
	"h1{font-size:22px;margin:0}h2{font-size:17px;margin:26px 0 4px}h3{font-size:15px;margin:0}"
	"p{margin:4px 0}.dim{color:var(--dim);font-size:13px}"
	".key{margin-right:14px;white-space:nowrap}"
	".key i{display:inline-block;width:11px;height:11px;margin-right:5px;border-radius:2px}"
	".chart{display:grid;grid-template-columns:max-content max-content 1fr max-content;"
	"gap:3px 12px;align-items:center;margin-top:10px}"
	".chart>:nth-child(4n){text-align:right;font-variant-numeric:tabular-nums}"
	".bar{display:flex;height:18px}.bar i{min-width:1px}"
	"svg{width:100%;display:block;overflow:visible}svg text{fill:var(--dim);font-size:12px}"
	".grid{stroke:var(--line)}.warm{fill:var(--warm);background:var(--warm)}"
	".first{fill:var(--first);background:var(--first)}.idle{fill:var(--idle);background:var(--"
	"idle)}"
	".base{background:var(--base)}.unexplained{background:repeating-linear-gradient(45deg,"
	"var(--dim) 0 2px,transparent 2px 5px)}"
	".page-faults{background:#e8590c}.off-cpu{background:#7048e8}.preemption{background:#"
	"c2255c}"
	".migration{background:#f783ac}.halted{background:#a61e1e}.kernel-time{background:#8d6e63}"
	".low-frequency{background:#f2b705}.cold-caches{background:#15aabf}.deep-idle{background:#"
	"364fc7}"
	".different-work{background:#2f9e44}.slower-core{background:#94d82d}.busy-sibling{"
	"background:#cc5de8}"
	"article{background:var(--card);border-radius:6px;padding:10px 14px;margin:8px 0}"
	".scroll{overflow-x:auto}table{border-collapse:collapse;font-size:13px;margin:8px 0;"
	"font-variant-numeric:tabular-nums;white-space:nowrap}"
	"td,th{padding:3px 10px;text-align:right;border-bottom:1px solid var(--line)}";

static void write_escaped(FILE *out, const char *text)
{
	while (*text) {
		size_t length = utf8_decode(text, NULL);

		if (!length || (unsigned char)*text < ' ')
			fputc('?', out);
		else if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
}

/* Release @text, which may be NULL. */
static void write_note(FILE *out, const char *lead, char *text)
{
	if (!text)
		return;
	fprintf(out, "<p class=dim>%s", lead);
	write_escaped(out, text);
	fputs("</p>\n", out);
	free(text);
}

static void write_key(FILE *out, const char *class, const char *label)
{
	fprintf(out, "<span class=key><i class=%s></i>%s</span> ", class, label);
}

static void write_cause_keys(FILE *out, const struct steady_cores *cores)
{
	const char *seen[CAUSE_COUNT];
	const struct steady_finding *finding;
	size_t count = 0;

	fputs("<p class=dim>", out);
	write_key(out, "base", "base");
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		for (size_t i = 0; (finding = cores_next_finding(&row, &i));) {
			size_t at = 0;

			while (at < count && strcmp(seen[at], finding->cause) != 0)
				at++;
			if (at < count)
				continue;
			seen[count++] = finding->cause;
			write_key(out, finding->cause, finding->cause);
		}
	}
	write_key(out, "unexplained", "unexplained");
	fputs("</p>\n", out);
}

static void write_segment(FILE *out, const char *cause, uint64_t ns, uint64_t longest)
{
	double percent = 100 * (double)ns / (double)longest;

	if (percent >= 0.1 || strcmp(cause, "unexplained") != 0)
		fprintf(out, "<i class=%s style='width:%.2f%%' title='%s: %s'></i>", cause, percent,
			cause, text_duration(ns).text);
}

static void write_split(FILE *out, const struct steady_cores *cores)
{
	uint64_t longest = cores_longest_typical(cores);
	const struct steady_finding *finding;

	fputs("<section id=split><h2>A typical call, by cause</h2>\n", out);
	write_cause_keys(out, cores);
	fputs("<div class=chart>\n", out);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		if (row.opens_core)
			fprintf(out, "<b>CPU %d</b>", row.core->cpu);
		else
			fputs("<b></b>", out);
		fprintf(out, "<span>%s</span><div class=bar data-cpu=%d data-phase=%s>",
			cores_row_label(&row), row.core->cpu, steady_phase_name(row.phase));
		write_segment(out, "base", row.calls->base_ns, longest);
		for (size_t i = 0; (finding = cores_next_finding(&row, &i));)
			write_segment(out, finding->cause, finding->ns, longest);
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
static void write_bins(FILE *out, struct axis axis, const struct group *group,
		       enum steady_phase phase)
{
	size_t bins[BINS] = { 0 }, fullest = 1;
	double width = 100.0 / BINS;

	for (size_t i = 0; i < group->calls.count; i++) {
		size_t *bin = &bins[(int)(percent_at(axis, group->samples[i]->ns) / width)];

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
		const struct group *groups = ((const struct core *)row.core)->groups;
		int cpu = row.core->cpu;

		if (!row.opens_core)
			continue;
		fprintf(out,
			"<b>CPU %d</b><span></span><svg data-cpu=%d height=%d role=img "
			"aria-label='Times of calls on CPU %d'>"
			"<line class=grid x2=100%% y1=%d y2=%d />",
			cpu, cpu, PLOT_HEIGHT, cpu, PLOT_HEIGHT, PLOT_HEIGHT);
		write_ticks(out, axis, false);
		write_bins(out, axis, &groups[STEADY_PHASE_WARM], STEADY_PHASE_WARM);
		write_bins(out, axis, &groups[STEADY_PHASE_IDLE], STEADY_PHASE_IDLE);
		write_bins(out, axis, &groups[STEADY_PHASE_FIRST], STEADY_PHASE_FIRST);
		fputs("</svg><span></span>\n", out);
	}
	fputs("<b></b><span></span><svg height=16>", out);
	write_ticks(out, axis, true);
	fputs("</svg><span></span></div></section>\n", out);
}

static void write_findings(FILE *out, const struct steady_cores *cores)
{
	const struct steady_finding *finding;
	bool notable = false;

	fputs("<section id=findings><h2>Findings</h2>\n", out);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		if (!cores_row_is_notable(&row))
			continue;
		notable = true;
		fprintf(out, "<article><h3>CPU %d, %s: %s, against a base of %s</h3>\n",
			row.core->cpu, cores_row_label(&row),
			text_duration(row.calls->typical_ns).text,
			text_duration(row.calls->base_ns).text);
		for (size_t i = 0; (finding = cores_next_finding(&row, &i));) {
			fprintf(out, "<p><b class=key><i class=%s></i>%s, %.0f%%</b>",
				finding->cause, finding->cause, 100 * finding->share);
			write_escaped(out, finding->detail);
			fputs("<br><em>", out);
			write_escaped(out, finding->remedy);
			fputs("</em></p>\n", out);
		}
		write_note(out, "", cores_remainder_text(&row));
		fputs("</article>\n", out);
	}
	fprintf(out, "%s</section>\n",
		notable ? "" : "<p>No difference stands out from the noise.</p>");
}

static bool column_is_empty(const struct steady_cores *cores, const struct cores_column *column)
{
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);)
		if (*column->cell(&row).text)
			return false;
	return true;
}

/* @row is NULL for the heading. */
static void write_event_cells(FILE *out, const struct steady_cores *cores,
			      const struct cores_row *row)
{
	const struct steady_cores_event *event;

	for (size_t i = 0; (event = steady_cores_event(cores, i)); i++) {
		if (event->cause)
			continue;
		fputs(row ? "<td>" : "<th>", out);
		if (!row)
			write_escaped(out, event->name);
		else if (known(row->calls->events[i]))
			fputs(text_count(row->calls->events[i]).text, out);
	}
}

static void write_table(FILE *out, const struct steady_cores *cores,
			const struct cores_column *columns, bool with_events)
{
	unsigned shown = 0;

	fputs("<div class=scroll><table><tr><th>CPU<th>calls", out);
	for (int i = 0; columns[i].heading; i++) {
		if (column_is_empty(cores, &columns[i]))
			continue;
		shown |= 1U << i;
		fprintf(out, "<th>%s", columns[i].heading);
	}
	if (with_events)
		write_event_cells(out, cores, NULL);
	for (struct cores_row row = { 0 }; cores_next_row(cores, &row);) {
		fprintf(out, "\n<tr><td>%d<td>%s", row.core->cpu, cores_row_label(&row));
		for (int i = 0; columns[i].heading; i++)
			if (shown >> i & 1)
				fprintf(out, "<td>%s", columns[i].cell(&row).text);
		if (with_events)
			write_event_cells(out, cores, &row);
	}
	fputs("</table></div>\n", out);
}

static void write_figures(FILE *out, const struct steady_cores *cores)
{
	const struct steady_core *core;
	char lead[32];

	fputs("<section id=figures><h2>Figures</h2>\n", out);
	write_table(out, cores, cores_time_columns, true);
	write_table(out, cores, cores_account_columns, false);
	for (size_t i = 0; (core = steady_cores_core(cores, i)); i++) {
		snprintf(lead, sizeof(lead), "CPU %d: ", core->cpu);
		write_note(out, lead, cores_core_text(core));
	}
	for (size_t i = 0; i < cores->event_count; i++)
		write_note(out, "", cores_uncounted_text(cores, i));
	fputs("</section>\n", out);
}

void cores_write_html(FILE *out, const struct steady_cores *cores)
{
	fputs("<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
	      "<meta name=viewport content='width=device-width,initial-scale=1'>\n<title>",
	      out);
	write_escaped(out, cores->name);
	fprintf(out, ": steadycount cores</title>\n<style>%s</style></head>\n<body><h1>", style);
	write_escaped(out, cores->name);
	fputs("</h1>\n", out);
	write_note(out, "Measured by steadycount ", cores_run_text(cores));
	if (cores_next_row(cores, &(struct cores_row){ 0 })) {
		write_split(out, cores);
		write_distributions(out, cores);
		write_findings(out, cores);
		write_figures(out, cores);
	} else {
		fputs("<p>No call was recorded.</p>\n", out);
	}
	fputs("</body></html>\n", out);
}
