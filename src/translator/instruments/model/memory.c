#include "translator/instruments/model/memory.h"

void memory_fetch(struct model_core *core, size_t step, const struct path_costs *costs,
		  uintptr_t pc)
{
	const struct tree *tree = core->tree;
	const uint32_t *lines = path_costs_lines(costs);
	uint64_t first = pc / LINE_SIZE;

	for (const uint32_t *line = lines; line < lines + costs->line_count; line++) {
		if (l1_is_recent(&core->code, *line, *line) || l1_access(&core->code, *line))
			continue;
		struct node *node = model_node(core, step);
		enum level level =
			outer_access(&core->machine->caches, first + (int32_t)(*line - first));

		tree_count(tree, node, TRANSLATOR_L1I_MISSES, 1);
		if (level == LEVEL_MEMORY)
			tree_count(tree, node, TRANSLATOR_LLC_MISSES, 1);
		tree_count(tree, node, TRANSLATOR_CYCLES_CACHES,
			   stall_for_code(&core->stalls, *line, level));
	}
}

static INLINE void miss_data(struct model_core *core, size_t step, uint64_t line, uint32_t pc)
{
	const struct tree *tree = core->tree;
	struct node *node = model_node(core, step);
	struct data_miss miss = { .line = line,
				  .pc = pc,
				  .level = outer_access(&core->machine->caches, line),
				  .position =
					  core->position +
					  progress_instructions(core->progress[step]) +
					  core->mispredictions[step] * (uint64_t)REORDER_WINDOW };

	tree_count(tree, node, TRANSLATOR_L1D_MISSES, 1);
	if (miss.level == LEVEL_MEMORY)
		tree_count(tree, node, TRANSLATOR_LLC_MISSES, 1);
	if (!(tree->events >> TRANSLATOR_CYCLES))
		return;
	enum page_state page = pages_touch(&core->machine->pages, line * LINE_SIZE);

	miss.misses_tlb = page != PAGE_IN_TLB;
	if (page == PAGE_FRESH)
		tree_count(tree, node, TRANSLATOR_CYCLES_PAGES, FIRST_TOUCH_CYCLES);
	tree_count(tree, node, TRANSLATOR_CYCLES_CACHES, stall_for_data(&core->stalls, &miss));
}

static NOT_INLINE void access_line(struct model_core *core, size_t index, uint64_t line)
{
	if (l1_access(&core->data, line))
		return;
	size_t step = core->access_steps[index];
	const struct path_costs *costs = core->costs[step];

	miss_data(core, step, line,
		  costs->access_pcs[index - progress_accesses(core->progress[step - 1])]);
}

static NOT_INLINE void access_lines(struct model_core *core, size_t index, uint64_t first,
				    uint64_t last)
{
	for (uint64_t line = first; line <= last; line++)
		if (!l1_is_recent(&core->data, line, line))
			access_line(core, index, line);
	l1_join(&core->data, first);
}

void memory_run(struct model_core *core, const uint64_t *addresses, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		uint64_t first = addresses[i] / LINE_SIZE;
		uint64_t last = (addresses[i] + core->last_bytes[i]) / LINE_SIZE;

		if (USUALLY(l1_is_recent(&core->data, first, last)))
			continue;
		/* Read again, or else the compiler keeps copies in every iteration. */
		uint64_t address = ((volatile const uint64_t *)addresses)[i];

		last = (address + core->last_bytes[i]) / LINE_SIZE;
		if (address / LINE_SIZE == last)
			access_line(core, i, last);
		else if (address / LINE_SIZE < last)
			access_lines(core, i, address / LINE_SIZE, last);
	}
}

static void touch_line(struct model_core *core, uint64_t line, uint32_t pc)
{
	if (!l1_is_recent(&core->data, line, line) && !l1_access(&core->data, line))
		miss_data(core, 0, line, pc);
}

/* Source and destination advance together, a line at a time, upward or downward. */
static void run_string(struct model_core *core, const struct elements *elements,
		       const union record *operands, uint32_t pc)
{
	uint64_t size = (operands[3].operand - operands[4].operand) * elements->size;
	bool downward = operands[2].operand < operands[1].operand;
	const bool used[] = { elements->reads_source, elements->uses_destination };

	tree_count(core->tree, model_node(core, 0), TRANSLATOR_CYCLES_SLOW,
		   size / STRING_BYTES_PER_CYCLE);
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
		uint64_t both = *(const unaligned_word *)(indices + i * elements->index_size);
		int64_t index = elements->index_size == 8 ? (int64_t)both : (int32_t)both;
		uint64_t address = operands[0].operand + index * elements->scale;

		if (masks[(i + 1) * elements->size - 1] & 0x80) {
			touch_line(core, address / LINE_SIZE, pc);
			touch_line(core, (address + elements->size - 1) / LINE_SIZE, pc);
		}
	}
}

void memory_run_elements(struct model_core *core, unsigned capture, const union record *operands)
{
	const struct path_costs *costs = core->costs[0];

	if (capture == CAPTURE_REPEATS)
		run_string(core, &costs->elements, operands, costs->end);
	else
		run_gather(core, &costs->elements, operands, costs->end);
}
