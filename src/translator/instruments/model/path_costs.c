#include "translator/instruments/model/path_costs.h"

#include "translator/engine/builder.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/text.h"
#include "translator/instruments/model/loops.h"

#define SLAB_SIZE (256 * KiB)
#define MOST_CODE_LINES 12

/* Paths point into the slabs, so for a snapshot these follow each other from one address. */
#define FIRST_SLAB ((char *)0x554000000000)

static char *next, *end;
static bool scattered;

/* Return: zeroed room for the largest costs. Move @next past what is used; it is never freed. */
static struct path_costs *reserve(void)
{
	if ((size_t)(end - next) <
	    sizeof(struct path_costs) + (MOST_ACCESSES + MOST_CODE_LINES) * sizeof(uint32_t)) {
		char *wanted = end ? end : FIRST_SLAB;

		next = memory_map_near((uintptr_t)wanted, SLAB_SIZE, PROT_READ | PROT_WRITE, 0);
		end = next ? next + SLAB_SIZE : NULL;
		scattered |= next != wanted;
	}
	return (struct path_costs *)next;
}

void path_costs_snapshot(struct snapshot *snapshot)
{
	size_t size = end ? end - FIRST_SLAB : 0;

	snapshot->failed |= scattered;
	SNAPSHOT_VALUE(snapshot, size);
	if (snapshot->failed || !size)
		return;
	if (snapshot->loading) {
		snapshot->failed = !memory_map_near((uintptr_t)FIRST_SLAB, size, PROT_NONE,
						    MAP_FIXED_NOREPLACE);
		next = end = FIRST_SLAB + size;
	}
	snapshot_memory(snapshot, FIRST_SLAB, size);
	loops_snapshot(snapshot);
}

static void go_on_from(struct path_costs *costs, uint32_t *lines, const struct path *previous,
		       uintptr_t pc)
{
	const struct path_costs *before = previous->note;

	bytes_copy(costs, before, sizeof(*costs) + previous->addresses * sizeof(uint32_t));
	bytes_copy(lines, path_costs_lines(before), before->line_count * sizeof(*lines));
	if (before->last_branch)
		costs->branches[costs->branch_count++] =
			before->last_branch + (pc != previous->end);
}

static void add_instruction(struct path_costs *costs, uint32_t *lines,
			    const struct instruction *instruction)
{
	uintptr_t last = instruction->pc + instruction->length - 1;

	for (uintptr_t line = instruction->pc / LINE_SIZE; line <= last / LINE_SIZE; line++)
		if ((!costs->line_count || lines[costs->line_count - 1] != (uint32_t)line) &&
		    costs->line_count < MOST_CODE_LINES)
			lines[costs->line_count++] = line;
	costs->slow += work_times[instruction->facts->work].extra;
	costs->hidden_access |= instruction->facts->hidden_access;
}

static uint32_t branch_of(const struct instruction *last)
{
	bool indirect = last->flow == FLOW_INDIRECT_CALL || last->flow == FLOW_INDIRECT_JUMP;

	return indirect || last->flow == FLOW_CONDITIONAL ? predicted_branch(last->pc, indirect)
							  : 0;
}

static void choose_tests(struct path_costs *costs)
{
	for (int i = 0; i < TESTED_LINES; i++) {
		costs->tested_lines[i] = path_costs_lines(costs)[smaller(i, costs->line_count - 1)];
		costs->tested_entries[i] = costs->tested_lines[i] % RECENT_LINES;
	}
	if (costs->line_count > TESTED_LINES || costs->hidden_access || costs->slow || costs->chain)
		costs->tested_lines[0] = NEVER_RECENT(costs->tested_entries[0]);
}

const void *path_costs_make(const struct path_draft *draft)
{
	const struct instruction *last = &draft->first[draft->count - 1];
	unsigned earlier = draft->previous ? draft->previous->addresses : 0;
	struct path_costs *costs = reserve();

	if (!costs)
		return NULL;
	uint32_t *lines = &costs->access_pcs[earlier + draft->plan->count];

	if (draft->previous && draft->previous->note)
		go_on_from(costs, lines, draft->previous, draft->first->pc);
	for (const struct instruction *at = draft->first; at <= last; at++)
		add_instruction(costs, lines, at);
	for (unsigned i = 0; i < draft->plan->count; i++) {
		const struct recorded_access *recorded = &draft->plan->accesses[i];

		costs->last_bytes[earlier + i] = recorded->access.size - 1;
		costs->access_pcs[earlier + i] = draft->first[recorded->instruction].pc;
	}
	costs->access_count = earlier + draft->plan->count;
	costs->pc = draft->previous ? draft->previous->pc : draft->first->pc;
	costs->end = last->pc + last->length;
	costs->last_branch = branch_of(last);
	costs->elements = last->facts->elements;
	costs->chain += loops_analyse(last, draft->area);
	choose_tests(costs);
	next = (char *)&lines[costs->line_count];
	return costs;
}
