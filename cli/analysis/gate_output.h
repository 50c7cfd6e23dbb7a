/* The result of a gate, in each format. */
#ifndef CLI_ANALYSIS_GATE_OUTPUT_H
#define CLI_ANALYSIS_GATE_OUTPUT_H

#include "analysis/gate.h"
#include "render/text.h"

/* In gate_content.c: what a result says, whatever its format. */

enum steady_gate_outcome gate_outcome(const struct gate *gate);
/* Return: why there is no verdict, or NULL. */
const struct steady_error *gate_error(const struct gate *gate);
/* Return: the judgement, unless the result is a suite's or has none. */
const struct steady_judgement *gate_single(const struct gate *gate);
size_t gate_count(const struct gate *gate);
bool gate_is_only_an_error(const struct gate *gate);
/* Return: "added", "changed" or "unchanged", for a cost that was recorded. */
const char *gate_update_word(const struct steady_judgement *judgement);

struct gate_title {
	const char *words;
	enum text_style style;
};

struct gate_title gate_title(const struct gate *gate);
/* Write the sentence that follows the title and the name. It holds none of the user's text. */
void gate_write_summary(const struct gate *gate, FILE *out);

/* Write what follows the name of @culprit, and each function's name through @user_text. */
void gate_write_reasons(const struct steady_culprit *culprit,
			void (*user_text)(FILE *out, const char *text), FILE *out);

struct gate_cell {
	char *text;
	bool from_user;
	enum text_style style;
};

/* Its first row is the heading. */
struct gate_table {
	const char *alignment; /* an "l" or an "r" for each column */
	ARRAY(struct gate_cell) cells;
	size_t hidden; /* functions that changed, but have no row */
};

/* Return: the table, with no cells if there is none. */
struct gate_table gate_table(const struct gate *gate);
void gate_table_release(struct gate_table *table);

struct gate_note {
	const char *name; /* of the one benchmark that it is about, or NULL */
	const char *text;
	const struct steady_error *error; /* in place of @text */
};

/* Return: the notes, each once, to free(). The last has neither text nor error. */
struct gate_note *gate_notes(const struct gate *gate);

/* In gate_prose.c: for people. */

void gate_write_text(const struct gate *gate, const struct view *view);
/* The first line of that, and the first culprit. */
void gate_write_line(const struct gate *gate, FILE *out);
void gate_write_markdown(const struct gate *gate, FILE *out);
void gate_write_html(const struct gate *gate, FILE *out);

/* In gate_json.c: for programs. */

void gate_add_json(const struct gate *gate, json_t *json);
void gate_write_bencher(const struct gate *gate, FILE *out);

#endif
