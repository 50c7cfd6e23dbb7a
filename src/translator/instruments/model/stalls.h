/* How long a core waits for a miss: little if a prefetcher saw it coming, or others overlap it. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_STALLS_H
#define TRANSLATOR_INSTRUMENTS_MODEL_STALLS_H

#include "translator/instruments/model/loops.h"

#define STRIDES 256
#define STREAMS 64

/* Starts zeroed. Lines are their low halves. */
struct stalls {
	struct stride {
		uint32_t line;
		int32_t step;
	} strides[STRIDES];	   /* by the instruction that missed */
	uint32_t streams[STREAMS]; /* the last line that missed, by its page */
	uint32_t code_line;	   /* the last that missed */
	uint64_t last_stall;	   /* the position of the last miss that nothing prefetched */
};

struct data_miss {
	uint64_t line;
	uint32_t pc;
	enum level level;
	bool misses_tlb;
	/* Instructions so far, plus a whole window for each misprediction, which empties that. */
	uint64_t position;
};

#define LINES_IN_PAGE (MODEL_PAGE / LINE_SIZE)

static inline bool is_within(int32_t step, uint32_t limit)
{
	return (uint32_t)step + limit <= 2 * limit;
}

/*
 * Prefetchers follow a run of lines within a page, and an instruction with a steady stride. Beyond
 * L2 they fetch lines in pairs. Return: the lines fetched for each that is used; 0 if none was.
 */
static inline unsigned prefetched_lines(struct stalls *stalls, uint32_t line, uint32_t pc)
{
	struct stride *stride = &stalls->strides[(pc ^ pc >> 8) % STRIDES];
	uint32_t *stream =
		&stalls->streams[line / LINES_IN_PAGE * 0x9e3779b1 / (0xffffffff / STREAMS + 1)];
	int32_t step = (int32_t)(line - stride->line);
	bool same_step = is_within(step - stride->step, 1);
	bool short_step = is_within(step, LONGEST_PREFETCHED_STRIDE / LINE_SIZE);
	int32_t gap = (int32_t)(line - *stream);

	*stride = (struct stride){ line, step };
	*stream = line;
	return 2 * ((same_step & short_step) | is_within(gap, 2)) - (is_within(gap, 1) ? 1 : 0);
}

static inline unsigned stall_for_data(struct stalls *stalls, const struct data_miss *miss)
{
	const struct level_time *time = &level_times[miss->level];
	unsigned latency = time->latency + (miss->misses_tlb ? TLB_MISS_CYCLES : 0);
	uint64_t distance = miss->position - stalls->last_stall;
	unsigned lines = prefetched_lines(stalls, miss->line, miss->pc);

	if (lines)
		return (miss->level == LEVEL_L2 ? 1 : lines) * time->streamed;
	stalls->last_stall = miss->position;
	if (loops_chases_pointer(miss->pc))
		return latency;
	/* The misses that are in the window together share one wait, and other work hides some. */
	distance = larger(smaller(distance, REORDER_WINDOW), REORDER_WINDOW / MISSES_IN_FLIGHT);
	return larger(time->streamed,
		      latency * distance / REORDER_WINDOW / (miss->level == LEVEL_L2 ? 2 : 1));
}

/* Fetching runs ahead of the rest of the core, which hides about half of each wait. */
static inline unsigned stall_for_code(struct stalls *stalls, uint32_t line, enum level level)
{
	bool follows = line == stalls->code_line + 1;

	stalls->code_line = line;
	return follows ? level_times[level].streamed : level_times[level].latency / 2;
}

#endif
