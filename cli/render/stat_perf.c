/* The result of stat as perf stat writes it for scripts, with -x or -j. */
#include <inttypes.h>
#include <string.h>

#include "render/message.h"
#include "render/stat.h"

#define JUST_UNDER_FULL 99.99 /* percent: an estimate must not be rounded up to 100.00 */

/* One line, in the order of perf's columns. */
struct perf_line {
	const struct steady_part *part; /* NULL for the total */
	const struct steady_reading *reading;
	struct short_text value, metric;
	const char *unit;
	double variance; /* negative without --repeat */
	uint64_t run_ns;
	double percent;
	char metric_unit[96];
};

/* perf gives these two in milliseconds, and its other times in nanoseconds. */
static bool is_clock(const struct steady_reading *reading)
{
	return !strcmp(reading->unit, "ns") && strcasestr(reading->event, "-clock");
}

static struct short_text number(const struct steady_reading *reading)
{
	struct short_text text;

	if (is_clock(reading))
		snprintf(text.text, sizeof(text.text), "%.2f", (double)reading->value / 1e6);
	else
		snprintf(text.text, sizeof(text.text), "%" PRIu64, reading->value);
	return text;
}

/* perf can mark an estimate, by its percentage, but not a bound. So a bound is not a value here. */
static void fill_value(struct perf_line *line, uint64_t run_ns)
{
	const struct steady_reading *reading = line->reading;
	const char *cause = reading->cause ?: "";
	bool unsupported = !strcmp(cause, "no-pmu") || !strcmp(cause, "unsupported-event");

	line->unit = is_clock(reading) ? "msec" : reading->unit;
	if (reading->status <= STEADY_ESTIMATED) {
		line->value = number(reading);
		line->run_ns = (uint64_t)((double)run_ns * reading->coverage);
		line->percent = 100 * reading->coverage;
		if (reading->status == STEADY_ESTIMATED && line->percent > JUST_UNDER_FULL)
			line->percent = JUST_UNDER_FULL;
		return;
	}
	line->value = unsupported ? (struct short_text){ "<not supported>" }
				  : (struct short_text){ "<not counted>" };
	if (reading->status == STEADY_MISSING)
		snprintf(line->metric_unit, sizeof(line->metric_unit), "%s", cause);
	else
		snprintf(line->metric_unit, sizeof(line->metric_unit), "at %s %s (%s)",
			 reading->status == STEADY_PARTIAL ? "least" : "most", number(reading).text,
			 cause);
}

static void fill_metric(struct perf_line *line, const struct stat_result *result,
			const struct steady_reading *readings)
{
	struct steady_metric metrics[STEADY_MAX_METRICS];
	size_t count = steady_metrics(result->set, readings, metrics);

	for (const struct steady_metric *metric = metrics; metric < metrics + count; metric++) {
		if (&readings[metric->numerator] != line->reading ||
		    metric->status != STEADY_COUNTED)
			continue;
		snprintf(line->metric.text, sizeof(line->metric.text), "%.3f", metric->value);
		snprintf(line->metric_unit, sizeof(line->metric_unit), "%s%s%s", metric->unit,
			 *metric->unit ? " " : "", metric->name);
		return;
	}
}

/* perf's figure is the standard error. Half the range is never less, so it hides no noise. */
static double variance(const struct stat_result *result, size_t index)
{
	struct steady_spread spread;

	if (!stat_spread(result, index, &spread) || !spread.median)
		return result->runs.repeats > 1 ? 0 : -1;
	return 50 * (double)(spread.maximum - spread.minimum) / (double)spread.median;
}

static struct short_text task_name(const struct steady_part *part)
{
	struct short_text name;

	snprintf(name.text, sizeof(name.text), "%.30s-%d", basename(part->name),
		 part->tid >= 0 ? part->tid : part->pid);
	return name;
}

/* Nothing is quoted in this form, so a name must not hold the separator or a line end. */
static void write_field(FILE *out, const char *text, const char *separator)
{
	for (; *text; text++)
		fputc(strncmp(text, separator, strlen(separator)) != 0 &&
				      (unsigned char)*text >= ' '
			      ? *text
			      : '_',
		      out);
}

static void write_separated(const struct perf_line *line, const char *separator, FILE *out)
{
	if (line->part && line->part->cpu >= 0)
		fprintf(out, "CPU%d", line->part->cpu);
	else if (line->part)
		write_field(out, task_name(line->part).text, separator);
	fprintf(out, "%s%s%s%s%s%s%s", line->part ? separator : "", line->value.text, separator,
		line->unit, separator, line->reading->event, separator);
	if (line->variance >= 0)
		fprintf(out, "%.2f%%%s", line->variance, separator);
	fprintf(out, "%" PRIu64 "%s%.2f%s%s%s", line->run_ns, separator, line->percent, separator,
		line->metric.text, separator);
	write_field(out, line->metric_unit, separator);
	fputc('\n', out);
}

static void write_object(const struct perf_line *line, const struct steady_error *left_out,
			 FILE *out)
{
	json_t *json = cli_need(json_object());

	if (line->part && line->part->cpu >= 0)
		json_add(json, "cpu", json_sprintf("%d", line->part->cpu));
	else if (line->part)
		json_add_text(json, "thread", task_name(line->part).text);
	json_add_text(json, "counter-value", line->value.text);
	json_add_text(json, "unit", line->unit);
	json_add_text(json, "event", line->reading->event);
	if (line->variance >= 0)
		json_add_real(json, "variance", line->variance);
	json_add_count(json, "event-runtime", line->run_ns);
	json_add_real(json, "pcnt-running", line->percent);
	json_add_real(json, "metric-value", strtod(line->metric.text, NULL));
	json_add_text(json, "metric-unit", line->metric_unit);
	json_add_text(json, "status", steady_status_name(line->reading->status));
	if (*left_out->cause)
		json_add_text(json, "left-out", left_out->message);
	json_write_line(out, json);
}

static void write_line(const struct stat_result *result, const struct steady_part *part,
		       size_t index, const char *separator, FILE *out)
{
	const struct steady_reading *readings = part ? result->part_readings : result->readings;
	struct perf_line line = { .part = part,
				  .reading = &readings[index],
				  .variance = variance(result, index) };

	fill_value(&line, result->run_ns);
	fill_metric(&line, result, readings);
	if (separator)
		write_separated(&line, separator, out);
	else
		write_object(&line, result->left_out, out);
}

/* As in perf, the rows that were asked for replace the total, so that a script can add them up. */
void stat_write_perf(const struct stat_result *result, const char *separator, FILE *out)
{
	size_t split = STAT_SPLITS;
	struct steady_part part;

	for (size_t i = 0; i < STAT_SPLITS; i++)
		if (result->part_counts[i] && result->asked_parts & 1U << stat_splits[i].kind)
			split = i;
	for (size_t event = 0; split == STAT_SPLITS && event < result->count; event++)
		write_line(result, NULL, event, separator, out);
	for (size_t i = 0; split < STAT_SPLITS && i < result->part_counts[split]; i++) {
		if (steady_targets_part_read(result->targets, stat_splits[split].kind, i, &part,
					     result->part_readings, NULL))
			continue;
		for (size_t event = 0; event < result->count; event++)
			write_line(result, &part, event, separator, out);
	}
}
