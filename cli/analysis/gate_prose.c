/* The result of a gate for people. Text, Markdown and HTML differ only in their marks. */
#include <search.h>
#include <string.h>

#include "analysis/gate_output.h"
#include "base/html.h"
#include "render/draft.h"
#include "render/markdown.h"
#include "render/table.h"

#define PATH_SHOWN 8	    /* the innermost callers of a culprit */
#define SUITE_CULPRITS 2    /* for each benchmark */
#define PICTURES_IN_SUITE 5 /* the worst benchmarks */

struct pair {
	const char *open, *close;
};

struct dialect {
	void (*user_text)(FILE *out, const char *text);
	void (*title)(const struct view *view, struct gate_title title);
	void (*table)(const struct view *view, const struct gate_table *table);
	struct pair name, paragraph, list, culprit, note;
	const char *line_break, *arrow;
};

static void text_title(const struct view *view, struct gate_title title)
{
	text_write_styled(view->out, title.words, title.style, view->colour);
}

static void text_table(const struct view *view, const struct gate_table *content)
{
	struct table *table = table_new(content->alignment);

	for (size_t i = 0; i < content->cells.count; i++) {
		if (i < strlen(content->alignment)) {
			table_title(table, content->cells.items[i].text);
		} else {
			table_text(table, content->cells.items[i].text);
			table_style(table, content->cells.items[i].style);
		}
	}
	fputc('\n', view->out);
	table_finish(table, view->out, 2, view->colour);
	if (content->hidden)
		fprintf(view->out, "  Other functions that changed: %s\n",
			text_count(content->hidden).text);
}

static const struct dialect text = {
	text_write,
	text_title,
	text_table,
	.name = { "\"", "\"" },
	.paragraph = { "", "\n" },
	.list = { "\n", "" },
	.culprit = { "  ", "\n" },
	.note = { "", "\n" },
	.line_break = "\n    ",
	.arrow = " > ",
};

static void markdown_text(FILE *out, const char *words)
{
	markdown_code(out, words, false);
}

static void markdown_title(const struct view *view, struct gate_title title)
{
	fprintf(view->out, "**%s**", title.words);
}

static void markdown_table(const struct view *view, const struct gate_table *table)
{
	size_t columns = strlen(table->alignment);
	FILE *out = view->out;

	fputc('\n', out);
	for (size_t i = 0; i < table->cells.count; i++) {
		const struct gate_cell *cell = &table->cells.items[i];
		const char *bold = cell->style == TEXT_RED && *cell->text ? "**" : "";

		fputs("| ", out);
		if (cell->from_user)
			markdown_code(out, cell->text, true);
		else
			fprintf(out, "%s%s%s", bold, cell->text, bold);
		fputs((i + 1) % columns ? " " : " |\n", out);
		for (size_t j = 0; i + 1 == columns && j <= columns; j++)
			fputs(j == columns		   ? "|\n"
			      : table->alignment[j] == 'r' ? "|--:"
							   : "|---",
			      out);
	}
}

static const struct dialect markdown = {
	markdown_text,
	markdown_title,
	markdown_table,
	.name = { "", "" },
	.paragraph = { "", "\n" },
	.list = { "\n", "" },
	.culprit = { "- ", "\n" },
	.note = { "- ", "\n" },
	.line_break = "\\\n  ",
	.arrow = " > ",
};

static const char *const html_classes[] = {
	[TEXT_PLAIN] = "",  [TEXT_BOLD] = "bold",   [TEXT_DIM] = "",
	[TEXT_RED] = "red", [TEXT_GREEN] = "green", [TEXT_YELLOW] = "yellow",
};

static void html_code(FILE *out, const char *words)
{
	fputs("<code>", out);
	html_write_text(out, words);
	fputs("</code>", out);
}

static void html_title(const struct view *view, struct gate_title title)
{
	fprintf(view->out, "<b class='title %s'>%s</b>", html_classes[title.style], title.words);
}

static void html_table(const struct view *view, const struct gate_table *table)
{
	size_t columns = strlen(table->alignment);
	FILE *out = view->out;

	fputs("<table>", out);
	for (size_t i = 0; i < table->cells.count; i++) {
		const struct gate_cell *cell = &table->cells.items[i];

		fprintf(out, "%s<%s class='%c %s'>", i % columns ? "" : "\n<tr>",
			i < columns ? "th" : "td", table->alignment[i % columns],
			html_classes[cell->style]);
		(cell->from_user ? html_code : html_write_text)(out, cell->text);
	}
	fputs("\n</table>\n", out);
}

static const struct dialect html = {
	html_code,
	html_title,
	html_table,
	.name = { "", "" },
	.paragraph = { "<p>", "</p>\n" },
	.list = { "<ul>\n", "</ul>\n" },
	.culprit = { "<li>", "</li>\n" },
	.note = { "<li>", "</li>\n" },
	.line_break = "<br>",
	.arrow = " &gt; ",
};

static void write_name(const struct dialect *dialect, FILE *out, const char *name)
{
	fputs(dialect->name.open, out);
	dialect->user_text(out, name);
	fputs(dialect->name.close, out);
}

/* Messages quote paths and names anywhere. */
static void write_error(const struct dialect *dialect, FILE *out, const struct steady_error *error)
{
	dialect->user_text(out, error->message);
	if (*error->remedy) {
		fputs(". Remedy: ", out);
		dialect->user_text(out, error->remedy);
	}
	fputc('.', out);
}

static void write_headline(const struct dialect *dialect, const struct gate *gate,
			   const struct view *view)
{
	const struct steady_judgement *single = gate_single(gate);
	const char *name = single && *single->name ? single->name : gate->name;

	dialect->title(view, gate_title(gate));
	if (name) {
		fputc(' ', view->out);
		write_name(dialect, view->out, name);
	}
	fputs(": ", view->out);
	if (gate_error(gate) && (single || !gate_count(gate)))
		write_error(dialect, view->out, gate_error(gate));
	else
		gate_write_summary(gate, view->out);
}

static void write_reason(const struct dialect *dialect, FILE *out,
			 const struct steady_culprit *culprit)
{
	dialect->user_text(out, culprit->name);
	fputc(' ', out);
	gate_write_reasons(culprit, dialect->user_text, out);
	fputc('.', out);
}

static void write_path(const struct dialect *dialect, FILE *out,
		       const struct steady_culprit *culprit)
{
	size_t first = culprit->depth > PATH_SHOWN ? culprit->depth - PATH_SHOWN : 0;

	for (size_t i = first; culprit->depth > 1 && i < culprit->depth; i++) {
		if (i == first)
			fprintf(out, "%sPath: %s", dialect->line_break, first ? "..." : "");
		fputs(i ? dialect->arrow : "", out);
		dialect->user_text(out, culprit->path[i]);
	}
}

/* Without calls, a culprit says no more than its row in the table of one cost. */
static size_t culprits_shown(const struct gate *gate, const struct steady_judgement *judgement)
{
	size_t count = judgement->culprit_count;
	bool with_calls = false;

	if (!gate_single(gate))
		return count < SUITE_CULPRITS ? count : SUITE_CULPRITS;
	for (size_t i = 0; i < count; i++)
		with_calls |= judgement->culprits[i]->callee || judgement->culprits[i]->depth > 1;
	return with_calls ? count : 0;
}

static int by_function(const void *left, const void *right)
{
	const struct steady_culprit *a = left, *b = right;

	return strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

/* For tdestroy(): the culprits belong to their judgements. */
static void keep(void *culprit)
{
}

/* One change can slow many benchmarks, so only a function's first mention has its path. */
static void write_culprits(const struct dialect *dialect, const struct gate *gate, FILE *out)
{
	void *mentioned = NULL;
	size_t written = 0;

	for (size_t i = 0; i < gate_count(gate); i++) {
		const struct steady_judgement *judgement = gate->report->judgements[i];

		for (size_t j = 0; j < culprits_shown(gate, judgement); j++) {
			const struct steady_culprit *culprit = judgement->culprits[j];
			void **first = cli_need(tsearch(culprit, &mentioned, by_function));

			fprintf(out, "%s%s", written++ ? "" : dialect->list.open,
				dialect->culprit.open);
			if (!gate_single(gate)) {
				write_name(dialect, out, judgement->name);
				fputs(": ", out);
			}
			write_reason(dialect, out, culprit);
			if (*first == culprit)
				write_path(dialect, out, culprit);
			fputs(dialect->culprit.close, out);
		}
	}
	fputs(written ? dialect->list.close : "", out);
	tdestroy(mentioned, keep);
}

/* The user's text lies between the first quotation mark and the last. */
static void write_sentence(const struct dialect *dialect, FILE *out, const char *sentence)
{
	const char *first = strchrnul(sentence, '"'), *end = strrchr(sentence, '"');
	char *quoted = cli_need(strndup(first, end ? end + 1 - first : 0));

	fprintf(out, "%.*s", (int)(first - sentence), sentence);
	if (*quoted)
		dialect->user_text(out, quoted);
	fputs(first + strlen(quoted), out);
	free(quoted);
}

static void write_note(const struct dialect *dialect, const struct gate_note *note,
		       const struct view *view)
{
	struct draft draft;
	FILE *out = draft_open(&draft);

	if (note->name) {
		write_name(dialect, out, note->name);
		fputs(": ", out);
	}
	if (note->error)
		write_error(dialect, out, note->error);
	else
		write_sentence(dialect, out, note->text);
	draft_close(&draft);
	if (dialect == &text)
		text_wrap(view->out, draft.text, 0, 0, view->width);
	else
		fprintf(view->out, "%s%s%s", dialect->note.open, draft.text, dialect->note.close);
	free(draft.text);
}

static void write_notes(const struct dialect *dialect, const struct gate *gate,
			const struct view *view)
{
	struct gate_note *notes = gate_notes(gate);
	size_t count = 0;

	for (; notes[count].text || notes[count].error; count++) {
		fputs(count ? "" : dialect->list.open, view->out);
		write_note(dialect, &notes[count], view);
	}
	fputs(count ? dialect->list.close : "", view->out);
	free(notes);
}

static void write_result(const struct dialect *dialect, const struct gate *gate,
			 const struct view *view)
{
	struct gate_table table = gate_table(gate);

	fputs(dialect->paragraph.open, view->out);
	write_headline(dialect, gate, view);
	fputs(dialect->paragraph.close, view->out);
	write_culprits(dialect, gate, view->out);
	if (table.cells.count)
		dialect->table(view, &table);
	write_notes(dialect, gate, view);
	gate_table_release(&table);
}

void gate_write_text(const struct gate *gate, const struct view *view)
{
	write_result(&text, gate, view);
}

void gate_write_line(const struct gate *gate, FILE *out)
{
	const struct steady_judgement *worst = gate->report->judgements[0];

	fputs("steadycount: ", out);
	write_headline(&text, gate, &(struct view){ .out = out });
	if (!gate_single(gate)) {
		fputs(" The worst is ", out);
		write_name(&text, out, worst->name);
		fputc('.', out);
	}
	if (worst->culprit_count) {
		fputc(' ', out);
		write_reason(&text, out, worst->culprits[0]);
	}
	fputc('\n', out);
}

void gate_write_markdown(const struct gate *gate, FILE *out)
{
	write_result(&markdown, gate, &(struct view){ .out = out });
	fputc('\n', out);
}

static void write_picture(const struct steady_judgement *judgement, FILE *out)
{
	struct steady_flamegraph_options options = { sizeof(options), .fragment = true,
						     .title = *judgement->name ? judgement->name
									       : NULL };
	struct steady_profile *after;

	if (steady_judgement_profiles(judgement, &options.before, &after) < 0)
		return;
	fputs("<p class=caption>What grew. A baseline keeps calls and not whole stacks, so the "
	      "cost of a function with several callers is shared among them in proportion.</p>\n",
	      out);
	if (steady_profile_write_flamegraph(after, &options, out) < 0)
		cli_out_of_memory();
	steady_profile_free(options.before);
	steady_profile_free(after);
}

void gate_write_html(const struct gate *gate, FILE *out)
{
	fprintf(out,
		"<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8>\n"
		"<meta name=viewport content='width=device-width'>\n<title>steadycount: "
		"%s</title>\n"
		"<style>\n"
		"body { font: 15px/1.5 system-ui, sans-serif; margin: 2em; color: #222; "
		"background: #fff }\n"
		"table { border-collapse: collapse; font-variant-numeric: tabular-nums }\n"
		"td, th { padding: .15em .7em; border-bottom: 1px solid #ddd }\n"
		"code { overflow-wrap: anywhere } li { margin: .4em 0 } .title { font-size: 1.3em "
		"}\n"
		".l { text-align: left } .r { text-align: right; white-space: nowrap }\n"
		".bold, .red { font-weight: 600 } .caption { color: #555; margin-top: 2em }\n"
		".red { color: #b3261e } .green { color: #1a7f37 } .yellow { color: #8a6100 }\n"
		"</style></head><body>\n",
		gate_title(gate).words);
	write_result(&html, gate, &(struct view){ .out = out });
	for (size_t i = 0; i < gate_count(gate) && i < PICTURES_IN_SUITE; i++) {
		if (gate_single(gate) || gate->report->judgements[i]->culprit_count)
			write_picture(gate->report->judgements[i], out);
	}
	fputs("</body></html>\n", out);
}
