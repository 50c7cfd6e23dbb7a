/*
 * Recording an address costs more than most instructions do. So accesses near each other, from
 * registers that have not changed in between, are recorded as one. That spans at most two cache
 * lines, and since its first and last bytes are really touched, so are both of those lines.
 */
#include "translator/engine/builder.h"

struct merging {
	struct access_plan *plan;
	unsigned open;		  /* a bit for each recorded access whose registers still hold */
	int moved[MOST_ACCESSES]; /* how far pushes and pops have moved its base since then */
};

static bool merge(struct access *into, const struct access *access, int moved)
{
	int64_t start = access->displacement + moved, end = start + access->size;

	if (into->base != access->base || into->index != access->index ||
	    into->scaling != access->scaling)
		return false;
	if (into->displacement < start)
		start = into->displacement;
	if (into->displacement + into->size > end)
		end = into->displacement + into->size;
	if (end - start > LINE_SIZE)
		return false;
	into->displacement = start;
	into->size = end - start;
	return true;
}

static void add(struct merging *merging, const struct access *access, unsigned instruction)
{
	struct access_plan *plan = merging->plan;

	for (unsigned i = 0; i < plan->count; i++)
		if (merging->open >> i & 1 &&
		    merge(&plan->accesses[i].access, access, merging->moved[i]))
			return;
	merging->open |= 1U << plan->count;
	merging->moved[plan->count] = 0;
	plan->accesses[plan->count++] = (struct recorded_access){ *access, instruction };
}

static bool is_among(uint8_t reg, uint64_t mask)
{
	return reg != ABSENT_REGISTER && mask >> reg & 1;
}

static void note_changes(struct merging *merging, const struct facts *facts)
{
	for (unsigned i = 0; i < merging->plan->count; i++) {
		const struct access *access = &merging->plan->accesses[i].access;

		if (is_among(access->base, facts->writes | facts->steps) ||
		    is_among(access->index, facts->writes | facts->steps))
			merging->open &= ~(1U << i);
		if (access->base == ISA_STACK_POINTER)
			merging->moved[i] += facts->stack_change;
	}
}

unsigned accesses_plan(struct access_plan *plan, const struct instruction *first, unsigned count,
		       unsigned room)
{
	struct merging merging = { .plan = plan };

	plan->count = 0;
	for (unsigned i = 0; i < count; i++) {
		const struct facts *facts = first[i].facts;

		if (plan->count + facts->access_count > room)
			return i;
		for (unsigned n = 0; n < facts->access_count; n++)
			add(&merging, &facts->accesses[n], i);
		note_changes(&merging, facts);
	}
	return count;
}
