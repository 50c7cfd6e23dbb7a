/* How long a core waits for a miss: little if a prefetcher saw it coming, or others overlap it. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_STALLS_H
#define TRANSLATOR_INSTRUMENTS_MODEL_STALLS_H

#include "translator/instruments/model/reference_cpu.h"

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

unsigned stall_for_data(struct stalls *stalls, const struct data_miss *miss);
unsigned stall_for_code(struct stalls *stalls, uint32_t line, enum level level);

#endif
