#include "tools/baseline/summary.h"

#include <string.h>

#include "tools/baseline/names.h"

/* Stubs and start-up code have no symbols in any build, but take less of an object than this. */
#define UNNAMED_SHARE 0.01

/* A function as the summary knows it. Both strings belong to the summariser. */
struct label {
	const char *name, *object;
};

/* What one frame of the profile counts as. */
struct frame_owner {
	struct label owner;  /* takes its self cost */
	struct label caller; /* if the owner is a runtime's: the function that called it, if any */
	bool in_runtime;
};

struct summariser {
	size_t width; /* of each list */
	json_t *summary, *self, *calls;
	json_t *inlined;		/* by caller and callee, as in @calls */
	json_t *texts;			/* each name as it is stored, by the name as given */
	json_t *objects;		/* the object of each function; the first is kept */
	bool *runtime;			/* of each function of the profile */
	ARRAY(struct frame_owner) path; /* of the frame in hand, outermost first */
	bool failed;
};

json_t *summary_list(json_t *parent, const char *group, const char *key, size_t width)
{
	json_t *members = json_object_get(parent, group) ?: json_add_object(parent, group);
	json_t *list = json_object_get(members, key) ?: json_add_list(members, key);

	while (json_array_size(list) < width) {
		if (!json_add_count(list, NULL, 0))
			return NULL;
	}
	return list;
}

void summary_add(json_t *list, size_t column, uint64_t count)
{
	uint64_t sum = summary_count(list, column) + count;

	json_integer_set(json_array_get(list, column), sum > INT64_MAX ? INT64_MAX : (int64_t)sum);
}

size_t summary_column(const json_t *summary, const char *event)
{
	const json_t *columns = json_object_get(summary, "columns");

	for (size_t i = 1; i < json_array_size(columns); i++) {
		if (event_is(json_string_value(json_array_get(columns, i)), event))
			return i;
	}
	return 0;
}

/* Return: the stored form of @name. Equal results are one pointer. */
static const char *stored(struct summariser *state, const char *name)
{
	json_t *text = json_object_get(state->texts, name);
	char *plain = text ? NULL : name_plain(name);

	if (plain) {
		text = json_object_get(state->texts, plain)
			       ?: json_add(state->texts, plain, json_string_nocheck(plain));
		if (strcmp(name, plain) != 0)
			json_object_set_nocheck(state->texts, name, text);
		free(plain);
	}
	state->failed |= !text;
	return json_string_value(text) ?: "";
}

static struct label label_of(struct summariser *state, const char *name, const char *object)
{
	struct label label = { stored(state, name), stored(state, basename(object)) };
	const char *first = json_text_in(state->objects, label.name);

	if (first)
		label.object = stored(state, first);
	else
		state->failed |= !json_add_text(state->objects, label.name, label.object);
	return label;
}

static void add_to(struct summariser *state, json_t *parent, const char *group, const char *key,
		   uint64_t calls, const uint64_t *counts)
{
	json_t *list = summary_list(parent, group, key, state->width);

	state->failed |= !list;
	summary_add(list, 0, calls);
	for (size_t i = 1; counts && i < state->width; i++)
		summary_add(list, i, counts[i - 1]);
}

static void add_own(struct summariser *state, const struct frame_owner *place, uint64_t calls,
		    const uint64_t *counts)
{
	add_to(state, state->self, place->owner.object, place->owner.name, calls, counts);
	if (place->in_runtime && place->caller.name)
		add_to(state, state->calls, place->caller.name, place->owner.name, calls, counts);
}

static bool is_on_path(const struct summariser *state, const char *name)
{
	for (size_t i = 0; i < state->path.count; i++) {
		if (state->path.items[i].owner.name == name)
			return true;
	}
	return false;
}

static void enter_runtime(struct summariser *state, const struct steady_frame *frame,
			  struct frame_owner *place)
{
	const struct steady_function *function = frame->function;
	bool named = place->owner.name && !name_is_address(function->name, function->object);
	const char *name = named ? function->name : basename(function->object);

	*place = (struct frame_owner){ label_of(state, name, function->object), place->owner,
				       .in_runtime = true };
	add_own(state, place, frame->calls, NULL);
}

static void enter_function(struct summariser *state, const struct steady_frame *frame,
			   struct frame_owner *place)
{
	const struct steady_function *function = frame->function;
	struct label caller = place->in_runtime ? place->caller : place->owner;
	bool unnamed = name_is_address(function->name, function->object);
	struct label label = label_of(state, unnamed ? basename(function->object) : function->name,
				      function->object);
	bool recursive;

	if (unnamed && caller.object == label.object)
		label = caller;
	recursive = is_on_path(state, label.name);
	*place = (struct frame_owner){ .owner = label };
	/* Only calls from outside say how much work was asked of a recursive function. */
	add_own(state, place, recursive ? 0 : frame->calls, NULL);
	if (caller.name && caller.name != label.name)
		add_to(state, state->calls, caller.name, label.name, frame->calls,
		       recursive ? NULL : frame->inclusive);
	if (caller.name && (frame->inlined || frame->partly_inlined))
		state->failed |= !summary_list(state->inlined, caller.name, label.name, 0);
}

static void add_frame(struct summariser *state, const struct steady_frame *frame)
{
	const struct steady_function *function = frame->function;
	bool runtime = state->runtime[function->index];
	/* What is inlined from the headers of the system is its host's own code. */
	bool merged = frame->depth && frame->inlined &&
		      (runtime || name_is_system_source(function->file));
	struct frame_owner place = { 0 };

	state->path.count = frame->depth;
	if (frame->depth && state->path.items)
		place = state->path.items[frame->depth - 1];
	if (!merged && !runtime)
		enter_function(state, frame, &place);
	else if (!merged && !place.in_runtime)
		enter_runtime(state, frame, &place);
	add_own(state, &place, 0, frame->self);
	state->failed |= !array_append(&state->path, place.owner, place.caller, place.in_runtime);
}

/* For each object: its instructions, those of them with no symbol, and whether it has lines. */
enum {
	ALL_COUNTED,
	UNNAMED,
	WITH_LINES,
	TALLY_WIDTH
};

static void tally_symbols(struct summariser *state, json_t *tallies, const char *name,
			  const char *object, uint64_t instructions, bool with_lines)
{
	json_t *tally = summary_list(tallies, "", stored(state, basename(object)), TALLY_WIDTH);

	state->failed |= !tally;
	summary_add(tally, ALL_COUNTED, instructions);
	summary_add(tally, UNNAMED, name_is_address(name, object) ? instructions : 0);
	summary_add(tally, WITH_LINES, with_lines);
}

static void add_symbols(struct summariser *state, json_t *tallies)
{
	json_t *symbols = json_object_get(state->summary, "symbols"), *tally;
	const char *object;

	json_object_foreach(json_object_get(tallies, ""), object, tally)
	{
		const char *level =
			summary_count(tally, WITH_LINES) ? SYMBOLS_DEBUG : SYMBOLS_NAMES;

		if ((double)summary_count(tally, UNNAMED) >
		    UNNAMED_SHARE * (double)summary_count(tally, ALL_COUNTED))
			level = SYMBOLS_NONE;
		state->failed |= !json_add_text(symbols, object, level);
	}
	json_decref(tallies);
}

static void begin(struct summariser *state, size_t events)
{
	state->summary = json_pack("{s[s] s{} s{}}", "columns", "calls", "symbols", "self");
	state->self = json_object_get(state->summary, "self");
	state->texts = json_object();
	state->objects = json_object();
	state->width = events + 1;
}

static void add_column(struct summariser *state, const char *event)
{
	state->failed |= !json_add_text(json_object_get(state->summary, "columns"), NULL, event);
}

static json_t *end(struct summariser *state)
{
	json_decref(state->texts);
	json_decref(state->objects);
	free(state->path.items);
	if (!state->failed)
		return state->summary;
	json_decref(state->summary);
	return NULL;
}

/* If some calls were inlined, the number of the others follows the compiler and not the source. */
static void forget_partial_calls(struct summariser *state)
{
	const char *caller, *callee;
	json_t *callees, *mark;

	json_object_foreach(state->inlined, caller, callees)
	{
		json_object_foreach(callees, callee, mark)
		{
			json_t *list =
				json_object_get(json_object_get(state->calls, caller), callee);

			json_integer_set(json_array_get(list, 0), 0);
		}
	}
	json_decref(state->inlined);
}

static json_t *summary_of_profile(struct steady_profile *profile)
{
	ssize_t count = steady_profile_function_count(profile);
	struct summariser state = { .runtime = count < 0 ? NULL : calloc(count + 1, sizeof(bool)) };
	const struct steady_function *function;
	const struct steady_frame *frame;
	json_t *tallies = json_object();

	begin(&state, steady_profile_event_count(profile));
	state.failed = !state.runtime;
	state.inlined = json_object();
	state.calls = json_add_object(state.summary, "calls");
	for (size_t i = 0; i < steady_profile_event_count(profile); i++)
		add_column(&state, steady_profile_event(profile, i));
	for (size_t i = 0; !state.failed && (function = steady_profile_function(profile, i)); i++) {
		state.runtime[i] = name_is_runtime(function->name, function->object);
		tally_symbols(&state, tallies, function->name, function->object, function->self[0],
			      function->file || function->inlined);
	}
	for (size_t i = 0; !state.failed && (frame = steady_profile_frame(profile, i)); i++)
		add_frame(&state, frame);
	forget_partial_calls(&state);
	free(state.runtime);
	add_symbols(&state, tallies);
	return end(&state);
}

json_t *summary_of_symbols(const struct steady_profile_row *rows, size_t count)
{
	struct summariser state = { 0 };
	json_t *tallies = json_object();

	begin(&state, 1);
	add_column(&state, INSTRUCTIONS);
	for (size_t i = 0; i < count; i++)
		tally_symbols(&state, tallies, rows[i].name, rows[i].object, rows[i].instructions,
			      false);
	add_symbols(&state, tallies);
	return end(&state);
}

bool cost_has_calls(const struct steady_cost *cost)
{
	return cost->profile ? steady_profile_has_stacks(cost->profile) : cost->summary != NULL;
}

json_t *cost_summary(struct steady_cost *cost)
{
	if (!cost->summary && cost_has_calls(cost))
		cost->summary = summary_of_profile(cost->profile);
	return cost->summary;
}

struct steady_profile_row *summary_rows(const json_t *summary, size_t *count)
{
	ARRAY(struct steady_profile_row) rows = { 0 };
	size_t column = summary_column(summary, INSTRUCTIONS);
	const char *object, *name;
	json_t *functions, *list;
	bool fine = true;

	json_object_foreach(json_object_get(summary, "self"), object, functions)
	{
		json_object_foreach(functions, name, list) fine &= array_append(
			&rows, name, object, .instructions = summary_count(list, column));
	}
	*count = rows.count;
	if (fine)
		return rows.items ?: calloc(1, sizeof(*rows.items));
	free(rows.items);
	return NULL;
}
