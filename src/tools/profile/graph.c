#include "tools/profile/graph.h"

#include <string.h>

/* A frame while the nodes of one stack are being merged. Number 0 stands above the outermost. */
struct merged_frame {
	uint32_t caller, name;
	uint32_t size;	/* the frames from this one down */
	uint32_t index; /* among the graph's frames */
	bool called, inlined;
};

struct frame_merging {
	const struct call_tree *tree;
	struct call_graph *graph;
	ARRAY(struct merged_frame) frames;
	uint32_t *frame_of_node;
	uint32_t *function_of_name; /* the index plus one */
};

static bool merge_nodes(struct frame_merging *merging)
{
	const struct call_tree *tree = merging->tree;
	struct pair_map known = { 0 };
	bool fine = array_append(&merging->frames, 0);

	for (size_t i = 1; fine && i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.items[i];
		uint32_t caller = merging->frame_of_node[node->parent], *frame = &caller;

		if (node->kind == TREE_CALLED || node->kind == TREE_INLINED) {
			frame = pair_map_at(&known, caller, node->name);
			fine = frame && (*frame || array_append(&merging->frames, .caller = caller,
								.name = node->name, .size = 1));
			if (!fine)
				break;
			*frame = *frame ?: merging->frames.count - 1;
			merging->frames.items[*frame].called |= node->kind == TREE_CALLED;
			merging->frames.items[*frame].inlined |= node->kind == TREE_INLINED;
		}
		merging->frame_of_node[i] = *frame;
	}
	free(known.slots);
	return fine;
}

static int by_name(const struct steady_function *a, const struct steady_function *b)
{
	return strcmp(a->name, b->name) ?: strcmp(a->object, b->object);
}

static int by_self_cost(const void *left, const void *right)
{
	const struct steady_function *a = left, *b = right;

	return COMPARE(b->self[0], a->self[0]) ?: by_name(a, b);
}

static bool is_unnamed(const struct tree_name *name)
{
	const char *file = basename(name->object), *rest = name->text + strlen(file);

	return strncmp(name->text, file, strlen(file)) == 0 && strncmp(rest, "+0x", 3) == 0;
}

/* Until the functions are sorted, each holds its name's index in place of its own. */
static void list_functions(struct frame_merging *merging)
{
	struct call_graph *graph = merging->graph;
	size_t width = graph->event_count;

	for (size_t i = 1; i < merging->tree->nodes.count; i++) {
		const struct tree_node *node = &merging->tree->nodes.items[i];
		const struct tree_name *name = merging->tree->names.items[node->name];
		uint32_t *known = &merging->function_of_name[node->name];
		struct steady_function *function;
		uint64_t *self;

		if (node->kind == TREE_SPAN)
			continue;
		*known = *known ?: ++graph->function_count;
		function = &graph->functions[*known - 1];
		self = graph->function_counts + 2 * width * (*known - 1);
		if (!function->name)
			*function = (struct steady_function){ .name = name->text,
							      .object = name->object,
							      .index = node->name,
							      .unnamed = is_unnamed(name),
							      .inlined = true,
							      .self = self,
							      .inclusive = self + width };
		function->inlined &= node->kind != TREE_CALLED;
		function->calls += node->calls;
		counts_add(self, call_tree_counts(merging->tree, i), width);
	}
	qsort(graph->functions, graph->function_count, sizeof(*graph->functions), by_self_cost);
	for (size_t i = 0; i < graph->function_count; i++) {
		merging->function_of_name[graph->functions[i].index] = i + 1;
		graph->functions[i].index = i;
	}
}

/* A function's file is that of its costliest line, or failing that of a call that it made. */
static bool find_files(struct frame_merging *merging)
{
	const struct call_tree *tree = merging->tree;
	uint64_t *highest = calloc(merging->graph->function_count + 1, sizeof(*highest));

	if (!highest)
		return false;
	for (size_t i = 1; i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.items[i];
		uint32_t known = merging->function_of_name[tree->nodes.items[node->parent].name];
		uint64_t cost = node->kind == TREE_LINE ? call_tree_counts(tree, i)[0] : 0;

		if (known && node->place && cost >= highest[known]) {
			highest[known] = cost;
			merging->graph->functions[known - 1].file =
				call_tree_file(tree, node->place);
		}
	}
	free(highest);
	return true;
}

static const struct steady_function *function_of(const struct frame_merging *merging,
						 uint32_t frame)
{
	uint32_t name = merging->frames.items[frame].name;

	return &merging->graph->functions[merging->function_of_name[name] - 1];
}

static int by_caller_then_name(const void *left, const void *right, void *context)
{
	const struct frame_merging *merging = context;
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return COMPARE(merging->frames.items[a].caller, merging->frames.items[b].caller)
		       ?: by_name(function_of(merging, a), function_of(merging, b));
}

static void place_frame(struct frame_merging *merging, uint32_t number, uint32_t index)
{
	struct call_graph *graph = merging->graph;
	struct merged_frame *merged = &merging->frames.items[number];
	const struct steady_frame *caller =
		&graph->frames[merging->frames.items[merged->caller].index];
	const uint64_t *self = graph->frame_counts + 2 * graph->event_count * index;

	merged->index = index;
	graph->frames[index] =
		(struct steady_frame){ .function = function_of(merging, number),
				       .caller = merged->caller ? caller : NULL,
				       .index = index,
				       .depth = merged->caller ? caller->depth + 1 : 0,
				       .inlined = !merged->called,
				       .partly_inlined = merged->called && merged->inlined,
				       .self = self,
				       .inclusive = self + graph->event_count };
}

/* Depth first, a frame follows its caller and all that lies below its earlier siblings. */
static bool order_frames(struct frame_merging *merging)
{
	struct merged_frame *frames = merging->frames.items;
	size_t count = merging->graph->frame_count;
	uint32_t *sorted = calloc(count + 1, sizeof(*sorted)), next = 0, caller = 0;

	if (!sorted)
		return false;
	for (size_t i = count; i > 0; i--) {
		frames[frames[i].caller].size += frames[i].size;
		sorted[i - 1] = i;
	}
	qsort_r(sorted, count, sizeof(*sorted), by_caller_then_name, merging);
	for (size_t i = 0; i < count; i++) {
		if (frames[sorted[i]].caller != caller) {
			caller = frames[sorted[i]].caller;
			next = frames[caller].index + 1;
		}
		place_frame(merging, sorted[i], next);
		next += frames[sorted[i]].size;
	}
	free(sorted);
	return true;
}

static void add_up_frames(struct frame_merging *merging)
{
	struct call_graph *graph = merging->graph;
	size_t width = graph->event_count;

	for (size_t i = 1; i < merging->tree->nodes.count; i++) {
		uint32_t number = merging->frame_of_node[i];
		struct steady_frame *frame = &graph->frames[merging->frames.items[number].index];

		if (!number)
			continue;
		frame->calls += merging->tree->nodes.items[i].calls;
		counts_add((uint64_t *)frame->self, call_tree_counts(merging->tree, i), width);
	}
	for (size_t i = graph->frame_count; i-- > 0;) {
		const struct steady_frame *frame = &graph->frames[i];

		counts_add((uint64_t *)frame->inclusive, frame->self, width);
		if (frame->caller)
			counts_add((uint64_t *)frame->caller->inclusive, frame->inclusive, width);
	}
}

/*
 * Whether @frame lies outside the last frame that was counted for the same function or edge, which
 * @counted holds. Frames come depth first, so those inside it come at once, and recursion is left
 * out by looking at the stack of the current frame, which @stack holds.
 */
static bool counts_anew(const struct steady_frame *frame, const struct steady_frame **counted,
			const struct steady_frame **stack)
{
	stack[frame->depth] = frame;
	if (*counted && (*counted)->depth < frame->depth && stack[(*counted)->depth] == *counted)
		return false;
	*counted = frame;
	return true;
}

static const struct steady_frame **new_frame_list(size_t count)
{
	return calloc(count + 1, sizeof(const struct steady_frame *));
}

static bool add_up_functions(struct call_graph *graph)
{
	const struct steady_frame **counted = new_frame_list(graph->function_count);
	const struct steady_frame **stack = new_frame_list(graph->frame_count);
	bool fine = counted && stack;

	for (size_t i = 0; fine && i < graph->frame_count; i++) {
		const struct steady_frame *frame = &graph->frames[i];

		if (counts_anew(frame, &counted[frame->function->index], stack))
			counts_add((uint64_t *)frame->function->inclusive, frame->inclusive,
				   graph->event_count);
	}
	free(counted);
	free(stack);
	return fine;
}

static bool build(struct frame_merging *merging)
{
	struct call_graph *graph = merging->graph;
	size_t names = merging->tree->names.count, pair = 2 * graph->event_count * sizeof(uint64_t);

	if (!merge_nodes(merging))
		return false;
	graph->frame_count = merging->frames.count - 1;
	graph->frames = calloc(merging->frames.count, sizeof(*graph->frames));
	graph->frame_counts = calloc(merging->frames.count, pair);
	graph->functions = calloc(names, sizeof(*graph->functions));
	graph->function_counts = calloc(names, pair);
	if (!graph->frames || !graph->frame_counts || !graph->functions || !graph->function_counts)
		return false;
	list_functions(merging);
	if (!find_files(merging) || !order_frames(merging))
		return false;
	add_up_frames(merging);
	return add_up_functions(graph);
}

struct call_graph *call_graph_new(const struct call_tree *tree)
{
	struct frame_merging merging = { .tree = tree,
					 .graph = calloc(1, sizeof(struct call_graph)),
					 .frame_of_node =
						 calloc(tree->nodes.count, sizeof(uint32_t)),
					 .function_of_name =
						 calloc(tree->names.count, sizeof(uint32_t)) };
	bool fine = merging.graph && merging.frame_of_node && merging.function_of_name;

	if (fine) {
		merging.graph->event_count = tree->event_count;
		fine = build(&merging);
	}
	free(merging.frames.items);
	free(merging.frame_of_node);
	free(merging.function_of_name);
	if (fine)
		return merging.graph;
	call_graph_free(merging.graph);
	return NULL;
}

void call_graph_free(struct call_graph *graph)
{
	if (!graph)
		return;
	free(graph->frames);
	free(graph->functions);
	free(graph->edges);
	free(graph->frame_counts);
	free(graph->function_counts);
	free(graph->edge_counts);
	free(graph);
}

/* Store for each frame its edge's number, from 1. Return: false for lack of memory. */
static bool number_edges(struct call_graph *graph, uint32_t *edge_of_frame)
{
	struct pair_map known = { 0 };
	uint32_t *edge = edge_of_frame;

	graph->edge_count = 0;
	for (size_t i = 0; edge && i < graph->frame_count; i++) {
		const struct steady_frame *frame = &graph->frames[i];

		if (!frame->caller)
			continue;
		edge = pair_map_at(&known, frame->caller->function->index, frame->function->index);
		if (edge)
			edge_of_frame[i] = *edge = *edge ?: ++graph->edge_count;
	}
	free(known.slots);
	return edge;
}

static void add_up_edges(struct call_graph *graph, const uint32_t *edge_of_frame,
			 const struct steady_frame **counted, const struct steady_frame **stack)
{
	for (size_t i = 0; i < graph->frame_count; i++) {
		const struct steady_frame *frame = &graph->frames[i];
		bool anew = counts_anew(frame, &counted[edge_of_frame[i]], stack);
		uint64_t *sum = graph->edge_counts + edge_of_frame[i] * graph->event_count;
		struct steady_edge *edge;

		if (!frame->caller)
			continue;
		edge = &graph->edges[edge_of_frame[i] - 1];
		if (!edge->caller)
			*edge = (struct steady_edge){ frame->caller->function, frame->function,
						      true, 0, sum };
		edge->inlined &= frame->inlined;
		edge->calls += frame->calls;
		if (anew)
			counts_add(sum, frame->inclusive, graph->event_count);
	}
}

static int by_functions(const void *left, const void *right)
{
	const struct steady_edge *a = left, *b = right;

	return COMPARE(a->caller, b->caller) ?: COMPARE(a->callee, b->callee);
}

bool call_graph_add_edges(struct call_graph *graph)
{
	uint32_t *edge_of_frame = calloc(graph->frame_count + 1, sizeof(*edge_of_frame));
	const struct steady_frame **stack = new_frame_list(graph->frame_count), **counted = NULL;

	if (stack && edge_of_frame && number_edges(graph, edge_of_frame))
		counted = new_frame_list(graph->edge_count);
	free(graph->edge_counts);
	graph->edge_counts = calloc(graph->edge_count + 1, graph->event_count * sizeof(uint64_t));
	graph->edges = counted && graph->edge_counts
			       ? calloc(graph->edge_count + 1, sizeof(*graph->edges))
			       : NULL;
	if (graph->edges) {
		add_up_edges(graph, edge_of_frame, counted, stack);
		qsort(graph->edges, graph->edge_count, sizeof(*graph->edges), by_functions);
	}
	free(edge_of_frame);
	free(stack);
	free(counted);
	return graph->edges;
}
