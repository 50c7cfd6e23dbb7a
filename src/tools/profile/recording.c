#include "tools/profile/recording.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/objects.h"
#include "tools/profile/pair_map.h"

/* The state of a visit to a set's sites or stacks. */
struct copying {
	struct recording *recording;
	const size_t *events;
	size_t event_count;
	struct pair_map objects; /* from the set's pointer to the index plus one */
	ARRAY(uint32_t) indices; /* in the recording, of each node that was visited */
	uint64_t *totals;
	bool failed;
};

void recording_release(struct recording *recording)
{
	for (size_t i = 0; i < recording->objects.count; i++)
		free(recording->objects.items[i].path);
	for (size_t i = 0; i < recording->spans.count; i++)
		free(recording->spans.items[i]);
	free(recording->objects.items);
	free(recording->nodes.items);
	free(recording->counts.items);
	free(recording->spans.items);
	free(recording->open_spans.items);
}

/* Return: the index of @path, or -1 for lack of memory. */
static long object_at(struct recording *recording, const char *path)
{
	size_t count = recording->objects.count, *latest = &recording->latest_object;
	char *copy;

	for (size_t tried = 0; tried < count; tried++, *latest = (*latest + 1) % count) {
		if (strcmp(recording->objects.items[*latest].path, path) == 0)
			return (long)*latest;
	}
	copy = strdup(path);
	if (!copy || !array_append(&recording->objects, .path = copy)) {
		free(copy);
		return -1;
	}
	return (long)(*latest = count);
}

int recording_copy_objects(struct recording *recording, const struct recording *source)
{
	for (size_t i = 0; i < source->objects.count; i++) {
		if (object_at(recording, source->objects.items[i].path) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* A count has seven bits in each byte, the lowest first. The eighth says that more follow. */
static bool pack(struct recording *recording, uint64_t count)
{
	for (; count > 0x7f; count >>= 7) {
		if (!array_append(&recording->counts, (uint8_t)(count | 0x80)))
			return false;
	}
	return array_append(&recording->counts, (uint8_t)count);
}

const uint8_t *recording_unpack(const uint8_t *packed, uint64_t *counts, size_t event_count)
{
	for (size_t i = 0; i < event_count; i++) {
		unsigned shift = 0;

		for (counts[i] = 0; *packed & 0x80; shift += 7)
			counts[i] |= (uint64_t)(*packed++ & 0x7f) << shift;
		counts[i] |= (uint64_t)*packed++ << shift;
	}
	return packed;
}

/* Joining neighbours saves two thirds of the memory. Return: whether @leaf joined the last node. */
static bool extend_leaf(struct recording *recording, const struct recorded_node *leaf,
			const uint64_t *counts, const size_t *events, size_t event_count)
{
	struct recorded_node *last = &recording->nodes.items[recording->nodes.count - 1];
	const uint8_t *packed = &recording->counts.items[recording->latest_counts];
	uint64_t step = leaf->to - recording->latest_offset;
	unsigned shift = 0;

	if (last->kind != STEADY_NODE_CODE || last->parent != leaf->parent ||
	    last->to_object != leaf->to_object || !step || step >> STEP_BITS ||
	    last->steps >> (64 - STEP_BITS))
		return false;
	for (size_t i = 0; i < event_count; i++) {
		uint64_t count;

		packed = recording_unpack(packed, &count, 1);
		if (count != counts[events[i]])
			return false;
	}
	while (last->steps >> shift)
		shift += STEP_BITS;
	last->steps |= step << shift;
	recording->latest_offset = leaf->to;
	return true;
}

/* Nothing is added unless all of it fits. */
static bool add_node(struct recording *recording, struct recorded_node node, const uint64_t *counts,
		     const size_t *events, size_t event_count)
{
	size_t start = recording->counts.count;
	bool fine = recording->nodes.count < UINT32_MAX;

	if (node.kind == STEADY_NODE_CODE &&
	    extend_leaf(recording, &node, counts, events, event_count))
		return true;
	for (size_t i = 0; fine && i < event_count; i++)
		fine = pack(recording, counts[events[i]]);
	if (!fine || !array_append(&recording->nodes, 0)) {
		recording->counts.count = start;
		return false;
	}
	recording->nodes.items[recording->nodes.count - 1] = node;
	recording->latest_counts = start;
	recording->latest_offset = node.to;
	if (node.kind == STEADY_NODE_CODE)
		recording->objects.items[node.to_object].has_leaves = true;
	return true;
}

static bool add_site(struct recording *recording, uint32_t object, uint64_t offset, uint64_t count)
{
	static const size_t only_event;
	struct recorded_node root = { .kind = STEADY_NODE_ROOT };
	struct recorded_node leaf = { .kind = STEADY_NODE_CODE, .to_object = object, .to = offset };

	return (recording->nodes.count ||
		add_node(recording, root, &(uint64_t){ 0 }, &only_event, 1)) &&
	       add_node(recording, leaf, &count, &only_event, 1);
}

int recording_add_site(struct recording *recording, const char *object, uint64_t offset,
		       uint64_t count)
{
	long index = object_at(recording, object);

	return index >= 0 && add_site(recording, index, offset, count) ? 0 : -ENOMEM;
}

static uint32_t copy_object(struct copying *copying, const char *path, int pid)
{
	uint32_t *known = pair_map_at(&copying->objects, (uintptr_t)path, pid);
	char generated[sizeof(OBJECT_GENERATED_PREFIX "-2147483648]")];

	if (known && !*known && pid) {
		snprintf(generated, sizeof(generated), OBJECT_GENERATED_PREFIX "%d]", pid);
		path = generated;
	}
	if (known && !*known)
		*known = object_at(copying->recording, path ?: OBJECT_UNKNOWN) + 1;
	copying->failed |= !known || !*known;
	return copying->failed ? 0 : *known - 1;
}

static void copy_site(const struct steady_site *site, void *context)
{
	struct copying *copying = context;
	uint32_t object = copy_object(copying, site->object, site->pid);

	*copying->totals += site->count;
	if (!copying->failed)
		copying->failed = !add_site(copying->recording, object, site->offset, site->count);
}

int recording_copy_sites(struct recording *recording, struct steady_set *set, uint64_t *total)
{
	struct copying copying = { .recording = recording, .totals = total };
	int ret = steady_sites(set, copy_site, &copying);

	free(copying.objects.slots);
	return copying.failed ? -ENOMEM : ret;
}

static void copy_node(const struct steady_stack_node *given, void *context)
{
	struct copying *copying = context;
	struct recording *recording = copying->recording;
	struct recorded_node node = { .kind = given->kind };

	if (copying->failed)
		return;
	for (size_t i = 0; i < copying->event_count; i++)
		copying->totals[i] += given->counts[copying->events[i]];
	if (given->kind == STEADY_NODE_ROOT) {
		node.from = recording->open_spans.count;
		node.to = node.from + given->span_count;
		for (size_t i = 0; i < given->span_count; i++)
			copying->failed |= !array_append(&recording->open_spans, given->spans[i]);
	} else {
		node.parent = copying->indices.items[given->parent];
		node.calls = given->kind == STEADY_NODE_CODE ? 0 : given->calls;
		node.to_object = copy_object(copying, given->to.object, 0);
		node.to = given->to.offset;
	}
	if (given->kind == STEADY_NODE_CALL) {
		node.from_object = given->from.object ? copy_object(copying, given->from.object, 0)
						      : NO_OBJECT;
		node.from = given->from.offset;
	}
	if (!copying->failed)
		copying->failed = !add_node(recording, node, given->counts, copying->events,
					    copying->event_count) ||
				  !array_append(&copying->indices, recording->nodes.count - 1);
}

static bool copy_spans(struct recording *recording, struct steady_set *set)
{
	bool fine = true;

	for (size_t i = 0; fine && i < steady_span_count(set); i++) {
		struct steady_span span;
		char *name = steady_span_read(set, i, &span, NULL) ? NULL : strdup(span.name);

		fine = name && array_append(&recording->spans, name);
		if (!fine)
			free(name);
	}
	return fine;
}

int recording_copy_stacks(struct recording *recording, struct steady_set *set, const size_t *events,
			  size_t event_count, uint64_t *totals)
{
	struct copying copying = { .recording = recording,
				   .totals = totals,
				   .events = events,
				   .event_count = event_count };
	int ret = steady_stacks(set, copy_node, &copying);

	free(copying.objects.slots);
	free(copying.indices.items);
	return ret ?: copying.failed || !copy_spans(recording, set) ? -ENOMEM : 0;
}
