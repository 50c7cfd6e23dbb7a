/* The options and the result that every gating command shares. */
#ifndef CLI_ANALYSIS_GATE_H
#define CLI_ANALYSIS_GATE_H

#include <steadycount/gate.h>

#include "base/array.h"
#include "command.h"
#include "render/json.h"

#define GATE_DEFAULT_TOP 10

/* clang-format off */
#define GATE_OPTIONS(gate)                                                                         \
	{ "events", 'e', "LIST", "also judge these events", .events = &(gate).events },            \
	{ "limit", 0, "[EVENT=]PERCENT",                                                           \
	  "fail if a count grows by more than this (default 1, and 10 for model-cycles)",          \
	  .list = &(gate).limit_texts },                                                           \
	{ "top", 0, "N", "show the N functions that grew most (default 10); JSON has all",         \
	  .number = &(gate).top, .minimum = 1 },                                                   \
	{ "html", 0, "FILE", "also write a page that shows in colour what grew",                   \
	  .text = &(gate).html },                                                                  \
	{ "bencher", 0, "FILE", "also write the new counts in Bencher's metric format",            \
	  .text = &(gate).bencher }
/* clang-format on */

struct gate {
	const char *events, *html, *bencher;
	struct cli_list limit_texts;
	uint64_t top;

	struct steady_rules rules; /* gate_begin() sets its size and its limits */
	ARRAY(struct steady_limit) limits;

	/* The command sets these for gate_finish(). */
	const char *name;		  /* of the one cost that was asked for, or NULL */
	struct steady_report *report;	  /* NULL if there is none */
	const struct steady_error *error; /* why there is no verdict at all, or NULL */
	ARRAY(char *) notes;		  /* beside those of the judgements */
};

/*
 * Read the options, and see that the files can be written and are none of @inputs, which ends with
 * NULL. Return: 0, or CLI_USAGE after a message.
 */
int gate_begin(struct gate *gate, struct cli_call *call, const char *const *inputs);
/* Take over @note, a sentence or NULL. Any text of the user's in it is within double quotes. */
void gate_add_note(struct gate *gate, char *note);
/* Write the result. @json is NULL, or a document to add to and write. Return: the exit status. */
int gate_finish(const struct gate *gate, struct cli_call *call, json_t *json);
void gate_release(struct gate *gate);

#endif
