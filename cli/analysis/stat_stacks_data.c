/* Call stacks for other programs: JSON and CSV. */
#include <stdlib.h>
#include <string.h>

#include "analysis/stat_stacks.h"
#include "command.h"
#include "render/draft.h"

#define MAX_NAME_BYTES (2ULL << 30) /* when every stack is spelled out in full */

static size_t frame_count(struct steady_profile *profile)
{
	ssize_t count = steady_profile_frame_count(profile);

	if (count < 0)
		cli_out_of_memory();
	return count;
}

int stacks_check_size(struct steady_profile *profile)
{
	size_t count = frame_count(profile);
	uint64_t *lengths = cli_need(calloc(count + 1, sizeof(*lengths))), sum = 0;

	for (size_t i = 0; i < count; i++) {
		const struct steady_frame *frame = steady_profile_frame(profile, i);

		lengths[frame->depth + 1] =
			lengths[frame->depth] + strlen(frame->function->name) + 1;
		sum += lengths[frame->depth + 1];
	}
	free(lengths);
	if (sum <= MAX_NAME_BYTES)
		return 0;
	return cli_fail(CLI_UNMEASURED,
			"the %s stacks would take over 2 GiB to spell out\n"
			"narrow them with --only, or use --flamegraph or --callgrind",
			text_count(count).text);
}

static void add_counts(json_t *object, struct steady_profile *profile, const uint64_t *counts)
{
	for (size_t i = 0; i < steady_profile_event_count(profile); i++)
		json_add_count(object, steady_profile_event(profile, i), counts[i]);
}

void stacks_add_functions(struct steady_profile *profile, json_t *json)
{
	json_t *list = json_add_list(json, "functions");
	const struct steady_function *function;

	frame_count(profile); /* which derives the functions too, or finds no memory for them */
	for (size_t i = 0; (function = steady_profile_function(profile, i)); i++) {
		json_t *row = json_add_object(list, NULL);

		json_add_text(row, "name", function->name);
		json_add_text(row, "object", function->object);
		add_counts(row, profile, function->self);
		/* Here "calls" says how often it was called, so the event needs another key. */
		if (json_object_get(row, "calls"))
			json_object_set(row, "calls-made", json_object_get(row, "calls"));
		json_add_count(row, "calls", function->calls);
		json_add_flag(row, "inlined", function->inlined);
		add_counts(json_add_object(row, "inclusive"), profile, function->inclusive);
	}
}

/* A row at a time, as a tree of them all would take many times the memory of the text. */
static void write_json_rows(struct steady_profile *profile, FILE *out)
{
	json_t *names = json_array();
	const struct steady_frame *frame;

	for (size_t i = 0; (frame = steady_profile_frame(profile, i)); i++) {
		json_t *row = json_object();
		char *text;

		while (json_array_size(names) > frame->depth)
			json_array_remove(names, json_array_size(names) - 1);
		json_add_text(names, NULL, frame->function->name);
		json_add(row, "frames", json_incref(names));
		add_counts(row, profile, frame->self);
		json_add_count(row, "called", frame->calls);
		json_add_flag(row, "inlined", frame->inlined);
		text = cli_need(json_dumps(row, 0));
		fprintf(out, "%s\n    %s", i ? "," : "", text);
		free(text);
		json_decref(row);
	}
	json_decref(names);
}

int stacks_write_json(struct steady_profile *profile, json_t *json, FILE *out)
{
	int status = stacks_check_size(profile);
	struct draft members;

	if (status) {
		json_write(out, json);
		return status;
	}
	json_write_part(draft_open(&members), json, JSON_INDENT(2) | JSON_EMBED);
	draft_close(&members);
	fprintf(out, "{%.*s,\n  \"stacks\": [", (int)members.size - 1, members.text);
	free(members.text);
	write_json_rows(profile, out);
	fputs("\n  ]\n}\n", out);
	return 0;
}

static void write_csv_row(struct csv *csv, struct steady_profile *profile,
			  const struct steady_frame *frame, const char **names)
{
	struct draft stack;

	draft_open(&stack);
	names[frame->depth] = frame->function->name;
	for (size_t i = 0; i <= frame->depth; i++)
		fprintf(stack.out, "%s%s", i ? ";" : "", names[i]);
	csv_text(csv, draft_close(&stack));
	free(stack.text);
	csv_text(csv, frame->function->object);
	csv_count(csv, frame->calls);
	for (size_t i = 0; i < steady_profile_event_count(profile); i++)
		csv_count(csv, frame->self[i]);
	csv_end_row(csv);
}

int stacks_write_csv(struct steady_profile *profile, FILE *out)
{
	struct csv csv = { .out = out };
	int status = stacks_check_size(profile);
	size_t count = status ? 0 : frame_count(profile);
	const char **names = cli_need(calloc(count + 1, sizeof(*names)));

	csv_text(&csv, "frames");
	csv_text(&csv, "object");
	csv_text(&csv, "called");
	for (size_t i = 0; i < steady_profile_event_count(profile); i++)
		csv_text(&csv, steady_profile_event(profile, i));
	csv_end_row(&csv);
	for (size_t i = 0; i < count; i++)
		write_csv_row(&csv, profile, steady_profile_frame(profile, i), names);
	free(names);
	return status;
}
