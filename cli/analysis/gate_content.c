/* What the result of a gate says: its summary, its table and its notes. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "analysis/gate_output.h"

#define FALLS_SHOWN 3

enum steady_gate_outcome gate_outcome(const struct gate *gate)
{
	return gate->error ? STEADY_GATE_UNDECIDED : gate->report->outcome;
}

const struct steady_error *gate_error(const struct gate *gate)
{
	return gate->error ?: gate->report->error;
}

size_t gate_count(const struct gate *gate)
{
	return gate->error ? 0 : gate->report->count;
}

const struct steady_judgement *gate_single(const struct gate *gate)
{
	const struct steady_judgement *first =
		gate_count(gate) == 1 ? gate->report->judgements[0] : NULL;

	return first && first->after && !steady_cost_get(first->after, STEADY_SUITE) ? first : NULL;
}

static bool has_both_sides(const struct steady_judgement *judgement)
{
	return judgement->event_count && !isnan(judgement->events[0]->before) &&
	       !isnan(judgement->events[0]->after);
}

bool gate_is_only_an_error(const struct gate *gate)
{
	return gate_error(gate) &&
	       (!gate_count(gate) || (gate_single(gate) && !has_both_sides(gate_single(gate))));
}

const char *gate_update_word(const struct steady_judgement *judgement)
{
	bool changed = false;

	for (size_t i = 0; i < judgement->event_count; i++)
		changed |= judgement->events[i]->before != judgement->events[i]->after;
	return !judgement->before ? "added" : changed && !judgement->kept ? "changed" : "unchanged";
}

struct gate_title gate_title(const struct gate *gate)
{
	static const struct gate_title titles[] = {
		[STEADY_GATE_FAILED] = { "Failed", TEXT_RED },
		[STEADY_GATE_UNDECIDED] = { "No verdict", TEXT_YELLOW },
		[STEADY_GATE_PASSED] = { "Passed", TEXT_GREEN },
		[STEADY_GATE_RECORDED] = { "Recorded", TEXT_GREEN },
	};

	return titles[gate_outcome(gate)];
}

/* The cost of one iteration need not be whole. */
static struct short_text amount(double value)
{
	if (isnan(value))
		return (struct short_text){ "" };
	return value == floor(value) || value >= 1000 ? text_count(llround(value))
						      : text_decimal(value, 2);
}

static const char *sign_of(double change)
{
	return change < 0 ? "-" : change > 0 ? "+" : "";
}

static struct short_text percent(double before, double after)
{
	struct short_text text = { "" };

	if (!before && after > 0)
		strcpy(text.text, "new");
	else if (!isnan(after - before))
		snprintf(text.text, sizeof(text.text), "%s%.40s%%", sign_of(after - before),
			 text_decimal(fabs(after - before) * 100 / (before ?: 1), 2).text);
	return text;
}

static void write_change(const struct steady_event_change *event, FILE *out)
{
	if (event->before || !event->after)
		fprintf(out, "%s %s", event->event, percent(event->before, event->after).text);
	else
		fprintf(out, "%s +%s", event->event, amount(event->after).text);
}

static void summarise_failure(const struct steady_judgement *judgement, FILE *out)
{
	const struct steady_event_change *last = NULL;

	for (size_t i = 0; i < judgement->event_count; i++) {
		const struct steady_event_change *event = judgement->events[i];

		if (event->outcome != STEADY_GATE_FAILED)
			continue;
		if (last && last->limit != event->limit)
			fprintf(out, ", over the limit of %g%%,", last->limit);
		fputs(last ? " and " : "", out);
		write_change(last = event, out);
	}
	fprintf(out, ", over the limit of %g%%.", last ? last->limit : 0);
}

static void summarise_single(const struct steady_judgement *judgement, FILE *out)
{
	const struct steady_event_change *first = judgement->events[0];

	if (judgement->outcome == STEADY_GATE_FAILED) {
		summarise_failure(judgement, out);
	} else if (judgement->outcome == STEADY_GATE_RECORDED) {
		fprintf(out, "%s instructions", amount(first->after).text);
		if (judgement->kept && first->before != first->after)
			fputs(", within the spread of the stored entry, which stays", out);
		else if (first->before == first->after)
			fputs(strcmp(gate_update_word(judgement), "changed") == 0
				      ? " as before, but other events changed"
				      : ", unchanged",
			      out);
		else if (has_both_sides(judgement))
			fprintf(out, ", in place of %s", amount(first->before).text);
		fputc('.', out);
	} else if (first->after < first->before) {
		fprintf(out, "instructions fell by %s%%.", text_decimal(-first->percent, 2).text);
	} else {
		write_change(first, out);
		fprintf(out, ", within the limit of %g%%.", first->limit);
	}
}

static const char *outcome_words(const struct steady_judgement *judgement)
{
	static const char *const words[] = {
		[STEADY_GATE_UNDECIDED] = "no verdict",
		[STEADY_GATE_NOT_RUN] = "not run",
		[STEADY_GATE_PRUNED] = NULL,
	};

	if (judgement->outcome == STEADY_GATE_RECORDED)
		return gate_update_word(judgement);
	return words[judgement->outcome] ?: steady_gate_outcome_name(judgement->outcome);
}

static void summarise_suite(const struct steady_report *report, FILE *out)
{
	static const char *const order[] = { "failed", "no verdict", "passed",
					     "added",  "changed",    "unchanged",
					     "new",    "not run",    "pruned" };
	bool first = true;

	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++) {
		size_t count = 0;

		for (size_t j = 0; j < report->count; j++)
			count += strcmp(outcome_words(report->judgements[j]), order[i]) == 0;
		if (!count)
			continue;
		fprintf(out, "%s%zu %s%s%s", first ? "" : ", ", count,
			!first	     ? ""
			: count == 1 ? "benchmark "
				     : "benchmarks ",
			strcmp(order[i], "no verdict") == 0 ? "with " : "", order[i]);
		first = false;
	}
	fputs(first ? "no benchmarks." : ".", out);
}

void gate_write_summary(const struct gate *gate, FILE *out)
{
	if (gate_single(gate))
		summarise_single(gate_single(gate), out);
	else
		summarise_suite(gate->report, out);
}

void gate_write_reasons(const struct steady_culprit *culprit,
			void (*user_text)(FILE *out, const char *text), FILE *out)
{
	for (size_t i = 0; culprit->reason[i]; i++)
		(i % 2 ? user_text : text_write)(out, culprit->reason[i]);
}

__attribute__((format(printf, 2, 3))) static struct gate_cell *add_cell(struct gate_table *table,
									const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0 || !array_append(&table->cells, .text = text))
		cli_out_of_memory();
	va_end(arguments);
	return &table->cells.items[table->cells.count - 1];
}

static void add_heading(struct gate_table *table, const char *alignment, const char *const *titles)
{
	table->alignment = alignment;
	for (size_t i = 0; alignment[i]; i++)
		add_cell(table, "%s", titles[i]);
}

static void add_numbers(struct gate_table *table, double before, double after, bool bound,
			enum text_style style)
{
	add_cell(table, "%s%s", bound ? "<= " : "", amount(before).text);
	add_cell(table, "%s", amount(after).text);
	add_cell(table, "%s%s%s", bound ? ">= " : "", sign_of(after - before),
		 amount(fabs(after - before)).text);
	add_cell(table, "%s", bound ? "" : percent(before, after).text)->style = style;
}

static enum text_style style_of(enum steady_gate_outcome outcome)
{
	if (outcome == STEADY_GATE_UNDECIDED)
		return TEXT_YELLOW;
	return outcome == STEADY_GATE_FAILED ? TEXT_RED : TEXT_PLAIN;
}

/* Show those that grew most, and the few that fell most: work may have moved from them. */
static void add_functions(struct gate_table *table, const struct steady_judgement *judgement,
			  size_t top)
{
	for (size_t i = 0; i < judgement->function_count; i++) {
		const struct steady_change *row = &judgement->functions[i];

		if (row->after > row->before ? i >= top
					     : judgement->function_count - i > FALLS_SHOWN) {
			table->hidden++;
			continue;
		}
		add_numbers(table, (double)row->before, (double)row->after, row->before_is_bound,
			    TEXT_PLAIN);
		add_cell(table, "%s", row->name)->from_user = true;
		add_cell(table, "%s", strcmp(row->name, row->object) ? row->object : "")
			->from_user = true;
		table->cells.items[table->cells.count - 1].style = TEXT_DIM;
	}
}

static void add_event_name(struct gate_table *table, const char *event, enum text_style style)
{
	struct gate_cell *cell = add_cell(table, "%s", event);

	cell->style = style;
	/* A baseline file can hold any name. */
	cell->from_user = event[strspn(event, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

static void fill_single(struct gate_table *table, const struct steady_judgement *judgement,
			size_t top)
{
	add_heading(table, "rrrrll", (const char *[]){ "before", "after", "change", "", "", "" });
	for (size_t i = 0; i < judgement->event_count; i++) {
		const struct steady_event_change *event = judgement->events[i];

		if (event->judged || event->moved) {
			add_numbers(table, event->before, event->after, false,
				    style_of(event->outcome));
			add_event_name(table, event->event, event->judged ? TEXT_BOLD : TEXT_PLAIN);
			add_cell(table, "%s", "");
		}
	}
	add_functions(table, judgement, top);
}

/* A row of rep-iterations for each benchmark would mostly say nothing. */
static bool is_shown_in_suite(const struct steady_event_change *event)
{
	if (strcmp(event->event, "rep-iterations") == 0)
		return event->outcome != STEADY_GATE_PASSED;
	return event->judged || event->moved;
}

static const char *cpu_profile_of(const struct steady_judgement *judgement)
{
	return steady_cost_get(judgement->after ?: judgement->before, STEADY_CPU_PROFILE) ?: "";
}

static void add_benchmark(struct gate_table *table, const struct steady_judgement *judgement,
			  bool with_machine)
{
	static const struct steady_event_change none = { "", NAN, NAN, .judged = true };

	for (size_t i = 0; i < (judgement->event_count ?: 1); i++) {
		const struct steady_event_change *event =
			judgement->event_count ? judgement->events[i] : &none;

		if (i && !is_shown_in_suite(event))
			continue;
		if (!i && with_machine)
			add_cell(table, "%s (%s)", judgement->name, cpu_profile_of(judgement));
		else
			add_cell(table, "%s", i ? "" : judgement->name);
		table->cells.items[table->cells.count - 1].from_user = true;
		add_event_name(table, event->event, TEXT_PLAIN);
		add_numbers(table, event->before, event->after, false, style_of(event->outcome));
		add_cell(table, "%s", i ? "" : outcome_words(judgement))->style =
			style_of(judgement->outcome);
	}
}

static void fill_suite(struct gate_table *table, const struct steady_report *report)
{
	bool several_machines = false;

	for (size_t i = 1; i < report->count; i++)
		several_machines |= strcmp(cpu_profile_of(report->judgements[i]),
					   cpu_profile_of(report->judgements[0])) != 0;
	add_heading(table, "llrrrrl",
		    (const char *[]){ "benchmark", "event", "before", "after", "change", "", "" });
	for (size_t i = 0; i < report->count; i++)
		add_benchmark(table, report->judgements[i], several_machines);
}

struct gate_table gate_table(const struct gate *gate)
{
	const struct steady_judgement *single = gate_single(gate);
	struct gate_table table = { 0 };

	if (single && has_both_sides(single) && !single->kept)
		fill_single(&table, single, gate->top);
	else if (!single && gate_count(gate))
		fill_suite(&table, gate->report);
	return table;
}

void gate_table_release(struct gate_table *table)
{
	for (size_t i = 0; i < table->cells.count; i++)
		free(table->cells.items[i].text);
	free(table->cells.items);
}

struct note_list {
	ARRAY(struct gate_note) notes;
	json_t *places; /* in @notes, by text */
};

/* What several benchmarks share, such as a new compiler, is said once and of none of them. */
static void add_note(struct note_list *list, struct gate_note note)
{
	const char *text = note.error ? note.error->message : note.text;
	const json_t *place = json_object_get(list->places, text);

	if (place && list->notes.items) {
		list->notes.items[json_integer_value(place)].name = NULL;
		return;
	}
	json_add_count(list->places, text, list->notes.count);
	cli_append(&list->notes, note.name, note.text, note.error);
}

struct gate_note *gate_notes(const struct gate *gate)
{
	struct note_list list = { .places = cli_need(json_object()) };

	for (size_t i = 0; i < gate_count(gate); i++) {
		const struct steady_judgement *judgement = gate->report->judgements[i];
		const char *name = gate_single(gate) ? NULL : judgement->name;

		if (name && judgement->error)
			add_note(&list, (struct gate_note){ name, .error = judgement->error });
		for (size_t j = 0; j < judgement->note_count; j++)
			add_note(&list, (struct gate_note){ name, .text = judgement->notes[j] });
	}
	if (!gate_single(gate) && gate_count(gate) && gate_error(gate) &&
	    !json_object_get(list.places, gate_error(gate)->message))
		add_note(&list, (struct gate_note){ .error = gate_error(gate) });
	for (size_t i = 0; i < gate->notes.count; i++)
		add_note(&list, (struct gate_note){ .text = gate->notes.items[i] });
	cli_append(&list.notes, 0);
	json_decref(list.places);
	return list.notes.items;
}
