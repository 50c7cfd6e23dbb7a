/*
 * The C library reads strings in aligned blocks, so the same call takes a few more instructions
 * when a new link order or a larger variable has moved its buffer. Recording cannot learn that
 * spread, as only the linker can move a program's data.
 */
#include <errno.h>
#include <math.h>

#include "tools/baseline/joined.h"
#include "tools/baseline/judgement.h"
#include "tools/baseline/names.h"

/* One more round of a routine's loop, and a longer tail. With AVX2, glibc 2.36 takes up to 59. */
#define MOST_PER_CALL 64
#define MOST_SHARE 0.25 /* of what the routine took before */

static double rise_by_alignment(const struct joined_function *function)
{
	const struct side_figures *before = &function->sides[BEFORE],
				  *after = &function->sides[AFTER];
	double rise = after->cost - before->cost;

	if (!name_is_string_routine(function->name) || after->calls != before->calls ||
	    rise > fmin(MOST_PER_CALL * before->calls, MOST_SHARE * before->cost))
		return 0;
	return fmax(rise, 0);
}

double alignment_rise(struct judgement *judgement)
{
	struct joined_graph graph;
	double sum = 0;
	int ret = joined_graph_build(&graph, judgement->public.before, judgement->public.after,
				     INSTRUCTIONS);

	judgement->out_of_memory |= ret == -ENOMEM;
	for (size_t i = 0; ret == 0 && i < graph.functions.count; i++)
		sum += rise_by_alignment(graph.functions.items[i]);
	joined_graph_release(&graph);
	return sum;
}
