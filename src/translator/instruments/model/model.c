#include "translator/instruments/model/model.h"

#include "translator/engine/text.h"

#define CACHE_EVENTS                                                                               \
	(1U << TRANSLATOR_L1D_MISSES | 1U << TRANSLATOR_LLC_MISSES | 1U << TRANSLATOR_L1I_MISSES | \
	 1U << TRANSLATOR_CYCLES_CACHES)
#define BRANCH_EVENTS (1U << TRANSLATOR_BRANCH_MISSES | 1U << TRANSLATOR_CYCLES_BRANCHES)

typedef uint64_t word __attribute__((aligned(1), may_alias));

/* For the step before a thread's first, and for a path that a signal cut short. */
static const struct path_costs no_costs;

static const struct path_costs *costs_of(const struct path *path)
{
	return path->note ? path->note : &no_costs;
}

static inline void count(const struct model_core *core, const struct step *step,
			 enum translator_event event, uint64_t amount)
{
	tree_count(core->tree, tree_node(core->tree, core->owners[step - core->steps]), event, amount);
}

static bool counts_cycles(const struct model_core *core)
{
	return core->tree->events >> TRANSLATOR_CYCLES;
}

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
	core->last_path = (struct path){ 0 };
	core->steps[0].path = &core->last_path;
	core->owners[0] = 0;
	core->in_syscall = false;
	empty_core(core);
}

void model_reset(struct model_machine *machine)
{
	bytes_fill(&machine->predictor, 0, sizeof(machine->predictor));
	bytes_fill(&machine->caches, 0, sizeof(machine->caches));
	bytes_fill(machine->pages.tlb, 0, sizeof(machine->pages.tlb));
	machine->resets++;
}

static inline void copy_words(void *to, const void *from, size_t size)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < size / sizeof(word); i++)
		((word *)to)[i] = ((const word *)from)[i];
}

static __attribute__((noinline)) void fetch(struct model_core *core, const struct step *step,
					    uint64_t *fetched, uint32_t number)
{
	const struct path_costs *costs = costs_of(step->path);
	uint64_t first = step->path->pc / LINE_SIZE;

	*fetched = (uint64_t)core->code.clearings << 32 | number;
	if (costs->hidden_access)
		STORE(core->tree->hidden_accesses, true);
	for (const uint32_t *line = costs->lines; line < costs->lines + costs->line_count; line++) {
		if (l1_is_recent(&core->code, *line, *line) || l1_access(&core->code, *line))
			continue;
		enum level level =
			outer_access(&core->machine->caches, first + (int32_t)(*line - first));

		count(core, step, TRANSLATOR_L1I_MISSES, 1);
		if (level == LEVEL_MEMORY)
			count(core, step, TRANSLATOR_LLC_MISSES, 1);
		count(core, step, TRANSLATOR_CYCLES_CACHES,
		      stall_for_code(&core->stalls, *line, level));
	}
}

/* Where a path ends in a branch, the start of the next one says which way that went. */
static __attribute__((noinline)) void lay_out(struct model_core *core, const struct batch *batch,
					      struct step *end)
{
	const struct path *const all_paths = batch->paths;
	const union record *record = batch->records;
	const uint64_t next_step = (1ULL << 32 | 1) << BRANCH_OWN_SHIFT; /* for two branches */
	uint32_t *branch = core->branches;
	size_t accesses = 0, instructions = 0;
	uint64_t numbers = 0;
	uintptr_t straight_on = core->steps[0].path->end;
	uint32_t open = costs_of(core->steps[0].path)->last_branch;

	for (struct step *step = &core->steps[1]; step < end; step++, record++) {
		union summary summary = record->summary;
		const struct path *path = &all_paths[summary.path];
		const struct path_costs *costs = costs_of(path);
		uint64_t *fetched = &core->fetched[summary.path % FETCHED_PATHS];

		*branch = open | numbers | (path->pc != straight_on);
		branch += open != 0;
		numbers += next_step;
		*(word *)branch = *(const word *)costs->branches | numbers;
		branch += costs->branch_count;
		open = costs->last_branch;
		straight_on = path->end;
		copy_words(&core->last_bytes[accesses], costs->last_bytes,
			   sizeof(costs->last_bytes));
		step->path = path;
		step->accesses = accesses += path->addresses;
		step->instructions = instructions += summary.instructions;
		step->mispredicted = false;
		if (__builtin_expect(
			    *fetched != ((uint64_t)core->code.clearings << 32 | summary.path), 0))
			fetch(core, step, fetched, summary.path);
		if (__builtin_expect(costs->slow | costs->chain, 0)) {
			count(core, step, TRANSLATOR_CYCLES_SLOW, costs->slow);
			count(core, step, TRANSLATOR_CYCLES_CHAINS, costs->chain);
		}
	}
	core->branch_count = branch - core->branches;
}

/* Keep only the branches that have gone both ways. Return: their end. */
static const uint32_t *screen_branches(struct model_core *core)
{
	struct predictor *predictor = &core->machine->predictor;
	uint32_t *kept = core->branches;

#pragma GCC unroll 2
	for (const uint32_t *at = kept, *end = at + core->branch_count; at < end; at++) {
		uint32_t branch = *at;

		*kept = branch;
		kept += predictor_screen(predictor, branch);
	}
	return kept;
}

static __attribute__((noinline)) void run_branches(struct model_core *core)
{
	struct predictor *predictor = &core->machine->predictor;
	uint64_t history = core->history;

	for (const uint32_t *at = core->branches, *end = screen_branches(core); at < end; at++) {
		uint32_t branch = *at;
		struct step *step =
			&core->steps[branch % (1U << BRANCH_HASH_SHIFT) >> BRANCH_OWN_SHIFT];

		if (branch & BRANCH_INDIRECT
			    ? !predict_indirect(predictor, &history, branch, step[1].path->pc)
			    : !predict_conditional(predictor, &history, branch))
			continue;
		step->mispredicted = true;
		count(core, step, TRANSLATOR_BRANCH_MISSES, 1);
		count(core, step, TRANSLATOR_CYCLES_BRANCHES, MISPREDICTION_CYCLES);
	}
	core->history = history;
}

static void miss_data(struct model_core *core, const struct step *step, uint64_t line, uint32_t pc)
{
	struct data_miss miss = { .line = line,
				  .pc = pc,
				  .level = outer_access(&core->machine->caches, line),
				  .position = core->position + step->instructions };

	count(core, step, TRANSLATOR_L1D_MISSES, 1);
	if (miss.level == LEVEL_MEMORY)
		count(core, step, TRANSLATOR_LLC_MISSES, 1);
	if (!counts_cycles(core))
		return;
	enum page_state page = pages_touch(&core->machine->pages, line * LINE_SIZE);

	miss.misses_tlb = page != PAGE_IN_TLB;
	if (page == PAGE_FRESH)
		count(core, step, TRANSLATOR_CYCLES_PAGES, FIRST_TOUCH_CYCLES);
	count(core, step, TRANSLATOR_CYCLES_CACHES, stall_for_data(&core->stalls, &miss));
}

/* Return: the step that made access @index, which is @step or a later one. */
static __attribute__((noinline)) const struct step *
access_slowly(struct model_core *core, const struct step *step, size_t index, uint64_t address)
{
	uint64_t last = (address + core->last_bytes[index]) / LINE_SIZE;

	for (uint64_t line = address / LINE_SIZE; line <= last; line++) {
		if (l1_is_recent(&core->data, line, line) || l1_access(&core->data, line))
			continue;
		for (; step->accesses <= index; step++)
			core->position += step->mispredicted * (uint64_t)REORDER_WINDOW;
		const struct path_costs *costs = costs_of(step->path);

		miss_data(core, step, line, costs->access_pcs[index - step[-1].accesses]);
	}
	return step;
}

static __attribute__((noinline)) void run_data(struct model_core *core, const struct step *end,
					       const uint64_t *addresses)
{
	const struct step *step = core->steps;

#pragma GCC unroll 4
	for (size_t i = 0, total = end[-1].accesses; i < total; i++)
		if (__builtin_expect(
			    !l1_is_recent(&core->data, addresses[i] / LINE_SIZE,
					  (addresses[i] + core->last_bytes[i]) / LINE_SIZE),
			    0))
			step = access_slowly(core, step, i, addresses[i]);
}

const uint64_t *model_run(struct model_core *core, const struct batch *batch, size_t count)
{
	struct step *end = &core->steps[1 + count];
	const struct path *last = &batch->paths[batch->records[count - 1].summary.path];

	if (core->resets != core->machine->resets)
		empty_core(core);
	lay_out(core, batch, end);
	if (core->tree->events & BRANCH_EVENTS)
		run_branches(core);
	if (core->tree->events & CACHE_EVENTS)
		run_data(core, end, batch->addresses);
	core->position += end[-1].instructions;
	core->last_path = *last;
	core->owners[0] = core->owners[count];
	return batch->addresses + end[-1].accesses;
}

static void touch_line(struct model_core *core, uint64_t line, uint32_t pc)
{
	if (!l1_is_recent(&core->data, line, line) && !l1_access(&core->data, line))
		miss_data(core, core->steps, line, pc);
}

/* Source and destination advance together, a line at a time, upward or downward. */
static void run_string(struct model_core *core, const struct elements *elements,
		       const union record *operands, uint32_t pc)
{
	uint64_t size = (operands[3].operand - operands[4].operand) * elements->size;
	bool downward = operands[2].operand < operands[1].operand;
	const bool used[] = { elements->reads_source, elements->uses_destination };

	count(core, core->steps, TRANSLATOR_CYCLES_SLOW, size / STRING_BYTES_PER_CYCLE);
	for (uint64_t done = 0; size && done < size + LINE_SIZE; done += LINE_SIZE) {
		uint64_t distance = smaller(done, size - 1);
		uint64_t offset = downward ? elements->size - 1 - distance : distance;

		for (int i = 0; i < 2; i++)
			if (used[i])
				touch_line(core, (operands[i].operand + offset) / LINE_SIZE,
					   pc + i);
	}
}

static void run_gather(struct model_core *core, const struct elements *elements,
		       const union record *operands, uint32_t pc)
{
	const char *indices = (const char *)&operands[1], *masks = indices + GATHER_VECTOR_SIZE;

	for (size_t i = 0; i < elements->count; i++) {
		uint64_t both = *(const word *)(indices + i * elements->index_size);
		int64_t index = elements->index_size == 8 ? (int64_t)both : (int32_t)both;
		uint64_t address = operands[0].operand + index * elements->scale;

		if (masks[(i + 1) * elements->size - 1] & 0x80) {
			touch_line(core, address / LINE_SIZE, pc);
			touch_line(core, (address + elements->size - 1) / LINE_SIZE, pc);
		}
	}
}

void model_run_elements(struct model_core *core, unsigned capture, const union record *operands)
{
	const struct path *path = core->steps[0].path;
	const struct elements *elements = &costs_of(path)->elements;

	if (capture == CAPTURE_REPEATS)
		run_string(core, elements, operands, path->end);
	else
		run_gather(core, elements, operands, path->end);
}

void model_enter_syscall(struct model_core *core, const struct context *context)
{
	core->in_syscall = core->owners[0];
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
	count(core, core->steps, TRANSLATOR_CYCLES_SYSCALLS,
	      kernel_cycles(&core->call, &machine->pages, &machine->heap_end));
}
