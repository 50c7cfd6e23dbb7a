/* The frames, functions and edges of a call tree, with its spans and source lines added up. */
#ifndef TOOLS_PROFILE_GRAPH_H
#define TOOLS_PROFILE_GRAPH_H

#include <steadycount/profile.h>

#include "tools/profile/call_tree.h"

/* Each array is in the order that steadycount/profile.h promises. */
struct call_graph {
	size_t event_count;
	struct steady_frame *frames;
	struct steady_function *functions;
	struct steady_edge *edges; /* NULL until call_graph_add_edges() */
	size_t frame_count, function_count, edge_count;
	uint64_t *frame_counts, *function_counts, *edge_counts;
};

/* Return: a graph that borrows the names of @tree, or NULL for lack of memory. */
struct call_graph *call_graph_new(const struct call_tree *tree);
bool call_graph_add_edges(struct call_graph *graph);
void call_graph_free(struct call_graph *graph);

#endif
