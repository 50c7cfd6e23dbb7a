/* From a recording's addresses to the names and places of a call tree. Callers hold the lock. */
#ifndef TOOLS_PROFILE_LOCATE_H
#define TOOLS_PROFILE_LOCATE_H

#include "tools/profile/call_tree.h"
#include "tools/profile/image.h"
#include "tools/profile/recording.h"

enum naming_detail {
	NAMING_FUNCTIONS,
	NAMING_LINES,
	NAMING_INLINED, /* and lines */
};

struct location {
	uint32_t name, place;
	const struct function *function; /* NULL in an object that cannot be read */
	uint64_t distance;		 /* from the function's start */
	struct inlined_call *inlined;	 /* the innermost, or NULL */
};

struct locator;

/* Return: NULL for lack of memory. Later failures mark @tree as failed. */
struct locator *locator_new(const struct recording *recording, struct call_tree *tree,
			    enum naming_detail detail);
void locator_free(struct locator *locator);

/* The function alone, which is quicker to find than the line. */
struct location locate_function(struct locator *locator, uint32_t object, uint64_t offset);
struct location locate_line(struct locator *locator, uint32_t object, uint64_t offset);
/* Return: the node of @call, an inlined function of @object, below the node @frame. */
uint32_t locate_inlined(struct locator *locator, uint32_t object, uint32_t frame,
			struct inlined_call *call);

#endif
