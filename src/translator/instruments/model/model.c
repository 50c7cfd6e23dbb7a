#include "translator/instruments/model/model.h"

#include "translator/engine/text.h"
#include "translator/instruments/model/memory.h"

#define CACHE_EVENTS                                                                               \
	(1U << TRANSLATOR_L1D_MISSES | 1U << TRANSLATOR_LLC_MISSES | 1U << TRANSLATOR_L1I_MISSES | \
	 1U << TRANSLATOR_CYCLES_CACHES)

/* For the step before a thread's first, and for a path that a signal cut short at once. */
static const struct path_costs no_costs = { .tested_lines = { NEVER_RECENT(0) } };

static void empty_core(struct model_core *core)
{
	l1_empty(&core->data);
	l1_empty(&core->code);
	core->stalls = (struct stalls){ 0 };
	core->history = 0;
	core->resets = core->machine->resets;
}

void model_start(struct model_core *core, struct model_machine *machine, struct tree *tree)
{
	core->machine = machine;
	core->tree = tree;
	model_switch_in(core, &(struct model_thread){ 0 });
	empty_core(core);
}

void model_switch_in(struct model_core *core, const struct model_thread *thread)
{
	core->costs[0] = thread->costs ?: &no_costs;
	core->nodes[0] = thread->node;
	core->in_syscall = thread->in_syscall;
	core->call = thread->call;
}

void model_switch_out(const struct model_core *core, struct model_thread *thread)
{
	*thread = (struct model_thread){ core->costs[0], core->nodes[0], core->in_syscall,
					 core->call };
}

void model_reset(struct model_machine *machine)
{
	bytes_fill(&machine->predictor, 0, sizeof(machine->predictor));
	bytes_fill(&machine->caches, 0, sizeof(machine->caches));
	bytes_fill(machine->pages.tlb, 0, sizeof(machine->pages.tlb));
	machine->resets++;
}

static NOT_INLINE void finish_step(struct model_core *core, const struct batch *batch, size_t step)
{
	const struct path_costs *costs = core->costs[step];

	memory_fetch(core, step, costs, batch->paths[batch->records[step - 1].summary.path].pc);
	if (costs->hidden_access)
		STORE(core->tree->hidden_accesses, true);
	if (costs->slow)
		tree_count(core->tree, model_node(core, step), TRANSLATOR_CYCLES_SLOW, costs->slow);
	if (costs->chain)
		tree_count(core->tree, model_node(core, step), TRANSLATOR_CYCLES_CHAINS,
			   costs->chain);
}

/*
 * This is a loop of its own, so that the host has many of its loads under way at once.
 * Return: the number of steps.
 */
static size_t find_costs(struct model_core *core, const struct batch *batch, size_t most)
{
	const struct batch own = *batch;
	uint32_t progress = 0;
	size_t step = 0;

	for (uint32_t word = 0; step < most && !(word & SUMMARY_OPERANDS);) {
		word = own.records[step++].summary.word;
		const struct path_costs *costs = own.paths[word % (1U << PATH_BITS)].note;

		costs = USUALLY(costs) ? costs : &no_costs;
		progress += costs->access_count + (word >> SUMMARY_INSTRUCTIONS << 16);
		core->progress[step] = progress;
		core->costs[step] = costs;
	}
	return step;
}

/* The start of the next path says which way a last branch went. Return: the number of branches. */
static NOT_INLINE size_t lay_out(struct model_core *core, const struct batch *batch, size_t steps)
{
	const uint32_t *recent = core->code.recent;
	uint32_t *branch = core->branches;
	uint32_t open = core->costs[0]->last_branch, straight_on = core->costs[0]->end;
	uint64_t numbers = 0; /* the step's, in each byte */

	for (size_t step = 1; step <= steps; step++) {
		const struct path_costs *costs = core->costs[step];
		size_t accesses = progress_accesses(core->progress[step - 1]);

		if (!USUALLY(recent[costs->tested_entries[0]] == costs->tested_lines[0] &&
			     recent[costs->tested_entries[1]] == costs->tested_lines[1] &&
			     recent[costs->tested_entries[2]] == costs->tested_lines[2]))
			finish_step(core, batch, step);
		numbers += EVERY_BYTE;
		*(unaligned_word *)&core->last_bytes[accesses] =
			*(const unaligned_word *)costs->last_bytes;
		*(unaligned_word *)&core->access_steps[accesses] = numbers;
		uint64_t for_two = numbers & BRANCH_OF_STEP(0xff) * (1ULL << 32 | 1);

		core->next_pcs[step - 1] = costs->pc;
		*branch = open + (costs->pc != straight_on);
		branch += open & BRANCH_PRESENT;
		*(unaligned_word *)branch = *(const unaligned_word *)costs->branches | for_two;
		branch += costs->branch_count;
		open = costs->last_branch | (uint32_t)for_two;
		straight_on = costs->end;
	}
	return branch - core->branches;
}

static void run_branches(struct model_core *core, size_t count, size_t steps)
{
	size_t wrong = predictor_run(&core->machine->predictor, &core->history, core->branches,
				     count, core->next_pcs);
	unaligned_word *words = (unaligned_word *)core->mispredictions;
	uint64_t earlier = 0;

	for (size_t i = 0; i <= steps / 8; i++)
		words[i] = 0;
	for (size_t i = 0; i < wrong; i++) {
		size_t step = branch_step(core->branches[i]);

		core->mispredictions[step] = 1;
		tree_count(core->tree, model_node(core, step), TRANSLATOR_BRANCH_MISSES, 1);
	}
	/* Turn the marks into the sums of those before them, eight at a time. */
	for (size_t i = 0; wrong && i <= steps / 8; i++) {
		uint64_t sums = (words[i] + earlier) * EVERY_BYTE;

		words[i] = sums - words[i];
		earlier = sums >> 56;
	}
}

size_t model_run(struct model_core *core, const struct batch *batch, const union record *last)
{
	if (core->resets != core->machine->resets)
		empty_core(core);
	size_t steps = find_costs(core, batch, last + 1 - batch->records);
	size_t branch_count = lay_out(core, batch, steps);

	if (core->tree->events & 1U << TRANSLATOR_BRANCH_MISSES)
		run_branches(core, branch_count, steps);
	if (core->tree->events & CACHE_EVENTS)
		memory_run(core, batch->addresses, progress_accesses(core->progress[steps]));
	core->position += progress_instructions(core->progress[steps]) +
			  core->mispredictions[steps] * (uint64_t)REORDER_WINDOW;
	core->costs[0] = core->costs[steps];
	core->nodes[0] = core->nodes[steps & core->node_mask];
	return steps;
}

void model_enter_syscall(struct model_core *core, const struct context *context)
{
	core->in_syscall = core->nodes[0];
	core->call.number = context_syscall(context);
	for (size_t i = 0; i < ARRAY_SIZE(core->call.arguments); i++)
		core->call.arguments[i] = context_argument(context, (int)i);
}

void model_resume(struct model_core *core, const struct context *context)
{
	struct model_machine *machine = core->machine;

	if (!core->in_syscall)
		return;
	core->in_syscall = false;
	core->call.result = context_result(context);
	tree_count(core->tree, model_node(core, 0), TRANSLATOR_CYCLES_SYSCALLS,
		   kernel_cycles(&core->call, &machine->pages, &machine->heap_end));
}
