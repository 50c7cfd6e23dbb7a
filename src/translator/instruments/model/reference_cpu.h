/* The reference CPU: every constant of the models. Times are in cycles. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_REFERENCE_CPU_H
#define TRANSLATOR_INSTRUMENTS_MODEL_REFERENCE_CPU_H

#include "translator/engine/facts.h"

/* The caches whose misses are reported, as in the models of Cachegrind's users. */
#define L1_WAYS 8
#define L1_SETS (32 * KiB / LINE_SIZE / L1_WAYS)
#define LLC_WAYS 16
#define LLC_SETS (8 * MiB / LINE_SIZE / LLC_WAYS)

/* These change only what a miss costs. The sizes are those of x86 and Arm cores from 2020 on. */
#define L2_LINES (1 * MiB / LINE_SIZE)
#define TLB_PAGES 2048
#define MODEL_PAGE 4096
#define REORDER_WINDOW 256 /* instructions in flight */
#define MISSES_IN_FLIGHT 8
#define LONGEST_PREFETCHED_STRIDE 2048 /* bytes */

#define ISSUE_WIDTH 4
#define LOAD_LATENCY 4
#define FORWARDING_LATENCY 4 /* from a store to a load of the same place */
#define MISPREDICTION_CYCLES 16
#define TLB_MISS_CYCLES 30
#define FIRST_TOUCH_CYCLES 3000 /* a fault, a page of zeros, and later freeing it */
#define SYSCALL_CYCLES 400
#define CLOCK_READ_CYCLES 60  /* through the vDSO, as it is natively */
#define PROCESS_CYCLES 200000 /* to start a process or a program */
#define THREAD_CYCLES 30000
#define COPIED_BYTES_PER_CYCLE 4 /* by the kernel */
#define STRING_BYTES_PER_CYCLE 32

enum level {
	LEVEL_L2,
	LEVEL_LLC,
	LEVEL_MEMORY,
};

static const struct level_time {
	uint16_t latency;  /* beyond that of a hit in L1 */
	uint16_t streamed; /* for each line, when a prefetcher runs ahead */
} level_times[] = {
	[LEVEL_L2] = { 10, 1 },
	[LEVEL_LLC] = { 45, 3 },
	[LEVEL_MEMORY] = { 300, 10 },
};

static const struct work_time {
	uint8_t latency; /* until its result can be used */
	uint8_t extra;	 /* what each one takes beyond its issue, even if nothing waits for it */
} work_times[WORK_KINDS] = {
	[WORK_SIMPLE] = { 1, 0 },	  [WORK_MOVE] = { 0, 0 },
	[WORK_MULTIPLY] = { 3, 0 },	  [WORK_FLOAT_ADD] = { 3, 0 },
	[WORK_FLOAT_MULTIPLY] = { 4, 0 }, [WORK_DIVIDE] = { 12, 6 },
	[WORK_WIDE_DIVIDE] = { 16, 9 },	  [WORK_FLOAT_DIVIDE] = { 13, 4 },
	[WORK_SQUARE_ROOT] = { 18, 7 },	  [WORK_ATOMIC] = { 12, 12 },
	[WORK_GATHER] = { 20, 8 },	  [WORK_STRING] = { 20, 20 },
	[WORK_MICROCODE] = { 50, 50 },
};

#endif
