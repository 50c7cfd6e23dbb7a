/*
 * Profiles in Callgrind's format, version 1. As in Callgrind's own files, inlined code belongs to
 * the function that it was inlined in, with its own source lines.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "tools/profile/profile.h"

/* The self cost of a line of a function or, with @callee, the calls that it makes of another. */
struct cost_record {
	uint32_t function, place, callee;
	uint64_t calls;
	size_t first_count;
};

/* The file of a function's costliest line stands for the function's own. */
struct home_file {
	uint32_t place;
	uint64_t weight;
};

struct callgrind_writer {
	const struct call_tree *tree;
	FILE *stream;
	ARRAY(struct cost_record) records;
	ARRAY(uint64_t) counts;
	struct pair_map known; /* the index of a record plus one */
	uint32_t *function_of_node;
	uint64_t *inclusive; /* of each node */
	uint32_t *levels;    /* for each name, how often it is on the stack */
	struct home_file *homes;
	size_t names_written;
	bool failed;
};

static void add_record(struct callgrind_writer *writer, struct cost_record key,
		       const uint64_t *counts)
{
	uint32_t *known =
		pair_map_at(&writer->known, (uint64_t)key.function << 32 | key.callee, key.place);
	size_t width = writer->tree->event_count;
	struct cost_record *record;

	if (known && !*known &&
	    array_append(&writer->records, key.function, key.place, key.callee, 0,
			 writer->counts.count)) {
		*known = writer->records.count;
		for (size_t i = 0; i < width; i++)
			writer->failed |= !array_append(&writer->counts, 0);
	}
	writer->failed |= !known || !*known;
	if (writer->failed)
		return;
	record = &writer->records.items[*known - 1];
	record->calls += key.calls;
	if (counts)
		counts_add(&writer->counts.items[record->first_count], counts, width);
}

static void weigh_home(struct callgrind_writer *writer, uint32_t index)
{
	const struct tree_node *nodes = writer->tree->nodes.items, *line = &nodes[index];
	struct home_file *home = &writer->homes[writer->function_of_node[index]];
	/* The top bit puts its own lines before those of code that was inlined in it. */
	uint64_t own_code = nodes[line->parent].kind == TREE_CALLED;
	uint64_t weight = own_code << 63 | call_tree_counts(writer->tree, index)[0];

	if (weight >= home->weight)
		*home = (struct home_file){ line->place, weight };
}

static bool enter_node(uint32_t index, void *context)
{
	struct callgrind_writer *writer = context;
	const struct tree_node *node = &writer->tree->nodes.items[index];
	uint32_t function = call_tree_host(writer->tree, writer->function_of_node, index);

	writer->levels[node->name] += node->kind == TREE_CALLED;
	if (node->kind == TREE_LINE)
		weigh_home(writer, index);
	if (function)
		add_record(
			writer,
			(struct cost_record){ .function = function,
					      .place = node->kind == TREE_LINE ? node->place : 0 },
			call_tree_counts(writer->tree, index));
	return true;
}

static void leave_node(uint32_t index, void *context)
{
	struct callgrind_writer *writer = context;
	const struct tree_node *node = &writer->tree->nodes.items[index];
	size_t width = writer->tree->event_count;
	uint64_t *inclusive = writer->inclusive + index * width;
	uint32_t caller = writer->function_of_node[node->parent];

	counts_add(inclusive, call_tree_counts(writer->tree, index), width);
	counts_add(writer->inclusive + node->parent * width, inclusive, width);
	if (node->kind != TREE_CALLED)
		return;
	writer->levels[node->name]--;
	/* Readers add up the calls of a function, so a recursive one must carry no cost again. */
	if (caller)
		add_record(writer,
			   (struct cost_record){ caller, node->place, node->name, node->calls, 0 },
			   writer->levels[node->name] ? NULL : inclusive);
}

/* A line break in a name would start a record. */
static void write_text(FILE *stream, const char *text)
{
	for (; *text; text++)
		putc(*text == '\r' || *text == '\n' ? ' ' : *text, stream);
}

/* "(number)" opens an abbreviation, so a name that begins with a bracket follows a fresh one. */
static void write_position(struct callgrind_writer *writer, const char *key, const char *name)
{
	name = name && *name ? name : "???";
	fprintf(writer->stream, name[0] == '(' ? "%s=(%zu) " : "%s=", key, ++writer->names_written);
	write_text(writer->stream, name);
	fputc('\n', writer->stream);
}

/* @keys are those of the object, the file and the function. */
static void write_function(struct callgrind_writer *writer, uint32_t function,
			   const char *const keys[3])
{
	const struct tree_name *name = writer->tree->names.items[function];

	write_position(writer, keys[0], name->object);
	write_position(writer, keys[1],
		       call_tree_file(writer->tree, writer->homes[function].place));
	write_position(writer, keys[2], name->text);
}

static void write_counts(FILE *stream, const uint64_t *counts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fprintf(stream, " %" PRIu64, counts[i]);
	fputc('\n', stream);
}

static bool is_empty(const struct callgrind_writer *writer, const struct cost_record *record)
{
	for (size_t i = 0; i < writer->tree->event_count; i++) {
		if (writer->counts.items[record->first_count + i])
			return false;
	}
	return !record->callee;
}

static void write_records(struct callgrind_writer *writer)
{
	const struct tree_place *places = writer->tree->places.items;
	uint32_t function = 0, file = 0;

	for (size_t i = 0; i < writer->records.count; i++) {
		const struct cost_record *record = &writer->records.items[i];
		uint32_t place = record->place ?: writer->homes[record->function].place;

		if (is_empty(writer, record))
			continue;
		if (record->function != function) {
			function = record->function;
			file = places[writer->homes[function].place].file;
			write_function(writer, function, (const char *const[]){ "ob", "fl", "fn" });
		}
		if (places[place].file != file)
			write_position(writer, "fi", call_tree_file(writer->tree, place));
		file = places[place].file;
		if (record->callee) {
			write_function(writer, record->callee,
				       (const char *const[]){ "cob", "cfi", "cfn" });
			/* With no calls, callgrind_annotate would give the cost to the caller. */
			fprintf(writer->stream, "calls=%" PRIu64 " 0\n", record->calls ?: 1);
		}
		fprintf(writer->stream, "%u", places[record->place].line);
		write_counts(writer->stream, &writer->counts.items[record->first_count],
			     writer->tree->event_count);
	}
}

static int by_function(const void *left, const void *right)
{
	const struct cost_record *a = left, *b = right;

	return COMPARE(a->function, b->function)
		       ?: COMPARE(a->callee, b->callee) ?: COMPARE(a->place, b->place);
}

/* An event's name may hold only letters and digits. */
static void write_event(FILE *stream, const char *event)
{
	if (strcmp(event, "instructions") == 0)
		event = "Ir";
	fputc(' ', stream);
	for (bool capital = false; *event; event++) {
		bool lower = *event >= 'a' && *event <= 'z';
		bool allowed = lower || (*event >= 'A' && *event <= 'Z') ||
			       (*event >= '0' && *event <= '9');

		if (allowed)
			fputc(capital && lower ? *event - 'a' + 'A' : *event, stream);
		capital = !allowed;
	}
}

static void write_file(struct callgrind_writer *writer, const struct steady_profile *profile,
		       const char *command)
{
	FILE *stream = writer->stream;

	fprintf(stream,
		"# callgrind format\nversion: 1\ncreator: steadycount-%s\ncmd: ", steady_version());
	write_text(stream, command ?: "");
	fputs("\npositions: line\nevents:", stream);
	for (size_t i = 0; i < profile->events.count; i++)
		write_event(stream, profile->events.items[i]);
	fputs("\nsummary:", stream);
	write_counts(stream, profile->totals, profile->events.count);
	fputc('\n', stream);
	array_sort(&writer->records, by_function);
	write_records(writer);
	fputs("\ntotals:", stream);
	write_counts(stream, profile->totals, profile->events.count);
}

int steady_profile_write_callgrind(struct steady_profile *profile, const char *command,
				   FILE *stream)
{
	const struct call_tree *tree = profile ? profile_tree(profile, true) : NULL;
	struct callgrind_writer writer = { .tree = tree, .stream = stream };

	if (!tree)
		return profile ? -ENOMEM : -EINVAL;
	writer.function_of_node = calloc(tree->nodes.count, sizeof(*writer.function_of_node));
	writer.inclusive = calloc(tree->nodes.count, tree->event_count * sizeof(uint64_t));
	writer.levels = calloc(tree->names.count, sizeof(*writer.levels));
	writer.homes = calloc(tree->names.count, sizeof(*writer.homes));
	writer.failed =
		!writer.function_of_node || !writer.inclusive || !writer.levels || !writer.homes;
	if (!writer.failed)
		call_tree_walk(tree, enter_node, leave_node, &writer);
	if (!writer.failed)
		write_file(&writer, profile, command);
	free(writer.records.items);
	free(writer.counts.items);
	free(writer.known.slots);
	free(writer.function_of_node);
	free(writer.inclusive);
	free(writer.levels);
	free(writer.homes);
	return writer.failed ? -ENOMEM : fflush(stream) || ferror(stream) ? -EIO : 0;
}
