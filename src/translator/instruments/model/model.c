#include "translator/instruments/model/model.h"

#include "translator/engine/text.h"

#define CACHE_EVENTS                                                                               \
	(1U << TRANSLATOR_L1D_MISSES | 1U << TRANSLATOR_LLC_MISSES | 1U << TRANSLATOR_L1I_MISSES | \
	 1U << TRANSLATOR_CYCLES_ISSUE)
#define BRANCH_EVENTS (1U << TRANSLATOR_BRANCH_MISSES | 1U << TRANSLATOR_CYCLES_ISSUE)

typedef uint64_t word __attribute__((aligned(1), may_alias));

/* For the step before a thread's first. */
static const struct path_costs no_costs;
static const struct path no_path = { .note = &no_costs };

static void count(const struct model_core *core, const struct step *step,
		  enum translator_event event, uint64_t amount)
{
	tree_count(core->tree, step->node, event, amount);
}

static bool counts_cycles(const struct model_core *core)
{
	return core->tree->events >> TRANSLATOR_CYCLES_ISSUE & 1;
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
	core->steps[0] = (struct step){ .path = &no_path };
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

/* Where a path ends in a branch, the start of the next one says which way that went. */
static void lay_out(struct model_core *core, struct step *end)
{
	size_t branches = 0, lines = 0, accesses = 0, instructions = 0;
	const struct path *before = core->steps[0].path;
	uint32_t open = ((const struct path_costs *)before->note)->last_branch;

	for (struct step *step = &core->steps[1]; step < end; before = step++->path) {
		const struct path *path = step->path;
		const struct path_costs *costs = path->note;

		core->branches[branches] = open | (path->pc != before->end);
		step[-1].branches = branches += open != 0;
		copy_words(&core->branches[branches], costs->branches, sizeof(costs->branches));
		branches += costs->branch_count;
		open = costs->last_branch;
		copy_words(&core->lines[lines], costs->lines, COPIED_CODE_LINES * sizeof(uint32_t));
		if (__builtin_expect(costs->is_unusual, 0)) {
			copy_words(&core->lines[lines], costs->lines, sizeof(costs->lines));
			if (costs->hidden_access)
				STORE(core->tree->hidden_accesses, true);
		}
		step->lines = lines += costs->line_count;
		copy_words(&core->last_bytes[accesses], costs->last_bytes,
			   sizeof(costs->last_bytes));
		step->accesses = accesses += path->addresses;
		step->instructions = instructions += path->counts[TRANSLATOR_INSTRUCTIONS];
	}
	end[-1].branches = branches;
}

static void count_fixed_cycles(struct model_core *core, const struct step *end)
{
	size_t issue = core->tree->columns[TRANSLATOR_CYCLES_ISSUE];
	unsigned unissued = core->unissued;

	for (const struct step *step = &core->steps[1]; step < end; step++) {
		const struct path_costs *costs = step->path->note;
		uint64_t *cycles = &step->node->counts[issue];

		unissued += step->path->counts[TRANSLATOR_INSTRUCTIONS];
		node_add(step->node, cycles, unissued / ISSUE_WIDTH);
		node_add(step->node, &cycles[TRANSLATOR_CYCLES_SLOW - TRANSLATOR_CYCLES_ISSUE],
			 costs->slow);
		node_add(step->node, &cycles[TRANSLATOR_CYCLES_CHAINS - TRANSLATOR_CYCLES_ISSUE],
			 costs->chain);
		unissued %= ISSUE_WIDTH;
	}
	core->unissued = unissued;
}

static void run_branches(struct model_core *core, const struct step *end)
{
	struct predictor *predictor = &core->machine->predictor;
	const struct step *step = core->steps;
	uint64_t history = core->history;

	for (size_t i = 0, total = end[-1].branches; i < total; i++) {
		uint32_t branch = core->branches[i];
		bool indirect = branch & BRANCH_INDIRECT;

		if (!indirect && !predict_conditional(predictor, &history, branch))
			continue;
		while (step->branches <= i)
			step++;
		if (indirect) {
			core->history = history;
			bool wrong = predict_indirect(predictor, &core->history,
						      branch | BRANCH_TAKEN, step[1].path->pc);

			history = core->history;
			if (!wrong)
				continue;
		}
		core->mispredicted[step - core->steps] = true;
		count(core, step, TRANSLATOR_BRANCH_MISSES, 1);
		count(core, step, TRANSLATOR_CYCLES_BRANCHES, MISPREDICTION_CYCLES);
	}
	core->history = history;
}

static void run_code(struct model_core *core, const struct step *end)
{
	const struct step *step = &core->steps[1];

	for (size_t i = 0, total = end[-1].lines; i < total; i++) {
		uint32_t line = core->lines[i];

		if (l1_is_recent(&core->code, line, line) || l1_access(&core->code, line))
			continue;
		while (step->lines <= i)
			step++;
		uint64_t first = step->path->pc / LINE_SIZE;
		enum level level =
			outer_access(&core->machine->caches, first + (int32_t)(line - first));

		count(core, step, TRANSLATOR_L1I_MISSES, 1);
		count(core, step, TRANSLATOR_LLC_MISSES, level == LEVEL_MEMORY);
		count(core, step, TRANSLATOR_CYCLES_CACHES,
		      stall_for_code(&core->stalls, line, level));
	}
}

static void miss_data(struct model_core *core, const struct step *step, uint64_t line, uint32_t pc)
{
	struct data_miss miss = { .line = line,
				  .pc = pc,
				  .level = outer_access(&core->machine->caches, line),
				  .position = core->position + step->instructions };

	count(core, step, TRANSLATOR_L1D_MISSES, 1);
	count(core, step, TRANSLATOR_LLC_MISSES, miss.level == LEVEL_MEMORY);
	if (!counts_cycles(core))
		return;
	enum page_state page = pages_touch(&core->machine->pages, line * LINE_SIZE);

	miss.misses_tlb = page != PAGE_IN_TLB;
	count(core, step, TRANSLATOR_CYCLES_PAGES, page == PAGE_FRESH ? FIRST_TOUCH_CYCLES : 0);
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
			core->position +=
				core->mispredicted[step - core->steps] * (uint64_t)REORDER_WINDOW;
		const struct path_costs *costs = step->path->note;

		miss_data(core, step, line, costs->access_pcs[index - step[-1].accesses]);
	}
	return step;
}

static void run_data(struct model_core *core, const struct step *end, const uint64_t *addresses)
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

const uint64_t *model_run(struct model_core *core, size_t count, const uint64_t *addresses)
{
	struct step *end = &core->steps[1 + count];
	unsigned events = core->tree->events;

	if (core->resets != core->machine->resets)
		empty_core(core);
	lay_out(core, end);
	for (size_t i = 0; i <= count; i += sizeof(word))
		*(word *)&core->mispredicted[i] = 0;
	if (counts_cycles(core))
		count_fixed_cycles(core, end);
	if (events & BRANCH_EVENTS)
		run_branches(core, end);
	if (events & CACHE_EVENTS) {
		run_code(core, end);
		run_data(core, end, addresses);
	}
	core->position += end[-1].instructions;
	addresses += end[-1].accesses;
	core->steps[0] = (struct step){ .path = end[-1].path, .node = end[-1].node };
	return addresses;
}

static void touch_line(struct model_core *core, uint64_t line, uint32_t pc)
{
	if (!l1_is_recent(&core->data, line, line) && !l1_access(&core->data, line))
		miss_data(core, core->steps, line, pc);
}

/* Source and destination advance together, a line at a time, and always upward. */
static void run_string(struct model_core *core, const struct elements *elements,
		       const union record *operands, uint32_t pc)
{
	uint64_t size = (operands[2].operand - operands[3].operand) * elements->size;
	const uint64_t starts[] = { operands[0].operand, operands[1].operand };
	const bool used[] = { elements->reads_source, elements->uses_destination };

	count(core, core->steps, TRANSLATOR_CYCLES_SLOW, size / STRING_BYTES_PER_CYCLE);
	for (uint64_t done = 0; size && done < size + LINE_SIZE; done += LINE_SIZE)
		for (int i = 0; i < 2; i++)
			if (used[i])
				touch_line(core, (starts[i] + smaller(done, size - 1)) / LINE_SIZE,
					   pc + i);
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
	const struct elements *elements = &((const struct path_costs *)path->note)->elements;

	if (capture == CAPTURE_REPEATS)
		run_string(core, elements, operands, path->end);
	else
		run_gather(core, elements, operands, path->end);
}

void model_enter_syscall(struct model_core *core, const struct context *context)
{
	core->in_syscall = core->steps[0].node;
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
