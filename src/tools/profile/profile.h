/* The inside of a profile, and what the rest of this library needs of its rows. */
#ifndef TOOLS_PROFILE_PROFILE_H
#define TOOLS_PROFILE_PROFILE_H

#include <steadycount/profile.h>

#include "tools/profile/graph.h"
#include "tools/profile/recording.h"

struct profile_table {
	ARRAY(struct steady_profile_row) rows;
	bool ready;
};

struct steady_profile {
	ARRAY(char *) events;
	uint64_t *totals;
	bool has_stacks;
	bool incomplete; /* it was narrowed to a function that may have done more */
	bool recorded;	 /* its trees are made from @recording when first needed */
	struct recording recording;
	struct call_tree *tree;
	struct call_tree *tree_with_lines; /* of flat sites, whose @tree is quicker without them */
	struct call_tree *tree_of_spans; /* without set-up and warm-ups, which take time to name */
	struct call_graph *graph;
	struct profile_table tables[STEADY_BY_LINE + 1];
};

/* Each returns NULL for lack of memory. */
struct call_tree *profile_tree(struct steady_profile *profile, bool with_lines);
/* This one may lack what ran outside all spans. */
struct call_tree *profile_tree_of_spans(struct steady_profile *profile);
struct call_graph *profile_graph(struct steady_profile *profile);

/* Comparators for qsort(): by name, object, file and line; and costliest first, then likewise. */
int row_by_place(const void *left, const void *right);
int row_by_cost(const void *left, const void *right);

/* Sort by place, adding up equal places and dropping zeros. Return: how many rows are left. */
size_t rows_merge(struct steady_profile_row *rows, size_t count);

/* If a C library ran, describe it in @text. */
bool profile_describe_libc(const struct steady_profile *profile, char *text, size_t size);
/* If the objects that are not the system's name their compilers, list those in @text. */
bool profile_describe_compiler(const struct steady_profile *profile, char *text, size_t size);

#endif
