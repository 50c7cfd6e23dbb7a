#include "tools/profile/locate.h"

#include <string.h>

#include "tools/profile/perf_map.h"

struct opened_object {
	const char *path;	    /* as users see it */
	struct object_image *image; /* NULL if it cannot be read */
	struct lines *lines;	    /* NULL if it has none, or none are wanted */
	uint32_t *names;	    /* of each of its functions in the tree; 0 until needed */
	size_t latest;		    /* the function that was found last */
};

struct locator {
	struct call_tree *tree;
	enum naming_detail detail;
	ARRAY(struct location) known; /* the maps hold an index plus one */
	struct pair_map known_addresses, known_calls;
	struct pair_map inlined_nodes;
	size_t object_count;
	struct opened_object objects[];
};

static bool open_object(struct opened_object *object, const struct recorded_object *recorded,
			enum naming_detail detail)
{
	object->path = perf_map_pid(recorded->path) ? OBJECT_GENERATED : recorded->path;
	object->image = image_get(recorded->path);
	/* Without leaves, an inlined function would get its calls but not its own instructions. */
	if (object->image && detail != NAMING_FUNCTIONS && recorded->has_leaves)
		object->lines = image_lines(object->image);
	object->names = calloc(object->image ? object->image->functions.list.count : 1,
			       sizeof(*object->names));
	return object->names;
}

struct locator *locator_new(const struct recording *recording, struct call_tree *tree,
			    enum naming_detail detail)
{
	size_t count = recording->objects.count;
	struct locator *locator = calloc(1, sizeof(*locator) + count * sizeof(*locator->objects));

	if (!locator)
		return NULL;
	locator->tree = tree;
	locator->detail = detail;
	locator->object_count = count;
	for (size_t i = 0; i < count; i++) {
		if (!open_object(&locator->objects[i], &recording->objects.items[i], detail)) {
			locator_free(locator);
			return NULL;
		}
	}
	return locator;
}

void locator_free(struct locator *locator)
{
	if (!locator)
		return;
	for (size_t i = 0; i < locator->object_count; i++)
		free(locator->objects[i].names);
	free(locator->known.items);
	free(locator->known_addresses.slots);
	free(locator->known_calls.slots);
	free(locator->inlined_nodes.slots);
	free(locator);
}

static uint32_t name_in_tree(struct locator *locator, const char *text, const char *object)
{
	locator->tree->failed |= !text;
	return text ? call_tree_name(locator->tree, text, object) : 0;
}

struct location locate_function(struct locator *locator, uint32_t index, uint64_t offset)
{
	struct opened_object *object = &locator->objects[index];
	struct function *function = NULL;
	uint64_t address = 0;
	uint32_t *name;

	if (object->image) {
		address = image_address(object->image, offset);
		object->latest = functions_find(&object->image->functions, address, object->latest);
		function = &object->image->functions.list.items[object->latest];
	}
	name = &object->names[object->latest];
	/* Generated code without a map, or a file that is gone, counts as one function. */
	if (!*name)
		*name = name_in_tree(locator,
				     function ? function_name(function, object->path)
					      : basename(object->path),
				     object->path);
	return (struct location){ .name = *name,
				  .function = function,
				  .distance = function ? address - function->start : 0 };
}

static struct location remember(struct locator *locator, uint32_t *slot, struct location found)
{
	if (slot && array_append(&locator->known, 0))
		locator->known.items[(*slot = locator->known.count) - 1] = found;
	return found;
}

struct location locate_line(struct locator *locator, uint32_t index, uint64_t offset)
{
	struct opened_object *object = &locator->objects[index];
	struct location found;
	uint32_t *slot;
	uint64_t address;
	const char *file;
	unsigned line = 0;

	if (!object->lines)
		return locate_function(locator, index, offset);
	slot = pair_map_at(&locator->known_addresses, offset, index);
	if (slot && *slot)
		return locator->known.items[*slot - 1];
	found = locate_function(locator, index, offset);
	address = image_address(object->image, offset);
	file = lines_find(object->lines, address, &line);
	found.place = call_tree_place(locator->tree, file, line);
	if (locator->detail == NAMING_INLINED)
		found.inlined = lines_find_inlined(object->lines, address);
	return remember(locator, slot, found);
}

static struct location locate_call(struct locator *locator, uint32_t index,
				   struct inlined_call *call)
{
	struct opened_object *object = &locator->objects[index];
	uint32_t *slot = pair_map_at(&locator->known_calls, (uintptr_t)call, index);
	struct location found = { 0 };
	const char *file;
	unsigned line = 0;

	if (slot && *slot)
		return locator->known.items[*slot - 1];
	file = lines_call_site(object->lines, call, &line);
	found.name = name_in_tree(locator, inlined_call_name(call), object->path);
	found.place = call_tree_place(locator->tree, file, line);
	return remember(locator, slot, found);
}

uint32_t locate_inlined(struct locator *locator, uint32_t object, uint32_t frame,
			struct inlined_call *call)
{
	struct location found;
	uint32_t *slot, node;

	if (!call)
		return frame;
	slot = pair_map_at(&locator->inlined_nodes, (uintptr_t)call, frame);
	if (slot && *slot)
		return *slot;
	found = locate_call(locator, object, call);
	node = locate_inlined(locator, object, frame, call->outer);
	/* A compiler that splits a function may inline one part in the other. */
	if (found.name != locator->tree->nodes.items[node].name)
		node = call_tree_child(locator->tree, node, TREE_INLINED, found.name, found.place);
	slot = pair_map_at(&locator->inlined_nodes, (uintptr_t)call, frame);
	return slot ? *slot = node : node;
}
