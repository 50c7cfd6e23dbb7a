/* What the models can work out for a path once, when it is translated. Needs the lock. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_PATH_COSTS_H
#define TRANSLATOR_INSTRUMENTS_MODEL_PATH_COSTS_H

#include "translator/engine/paths.h"
#include "translator/instruments/model/branches.h"
#include "translator/instruments/model/caches.h"

#define TESTED_LINES 3
/*
 * A line that is never in this entry of the recent lines. A path that has other costs than fetching
 * its code is made to test for it, so that the one test also sends it the slow way.
 */
#define NEVER_RECENT(entry) ((entry) + RECENT_LINES / 4)

/* What the lists hold beyond their ends does not matter, so each can be copied whole. */
struct path_costs {
	uint8_t last_bytes[MOST_ACCESSES]; /* the offset of each access's last byte */
	uint32_t branches[2];		   /* the conditional ones before its last instruction */
	uint32_t last_branch;		   /* not yet taken; 0 if there is nothing to predict */
	uint32_t pc, end;		   /* low halves */
	/* Unless one of these lines is not recent, there is no more to do for the path's code. */
	uint32_t tested_lines[TESTED_LINES];
	uint16_t tested_entries[TESTED_LINES]; /* of the cache's recent lines */
	uint8_t access_count, branch_count, line_count;
	bool hidden_access;
	uint16_t slow, chain;	  /* cycles beyond the issue of its instructions */
	struct elements elements; /* of its last instruction */
	uint32_t access_pcs[];	  /* low halves. Its lines follow */
};

/* Return: the lines of its code, as the low halves of their numbers. */
static inline const uint32_t *path_costs_lines(const struct path_costs *costs)
{
	return &costs->access_pcs[costs->access_count];
}

/* This is the engine's @annotate. */
const void *path_costs_make(const struct path_draft *draft);
/* A loaded cache brings paths, and so needs what was worked out for them. */
void path_costs_snapshot(struct snapshot *snapshot);

#endif
