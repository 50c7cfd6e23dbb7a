/*
 * The reference CPU: every constant of the models, with its origin. Times are in cycles.
 *
 * "Measured" is what `make bench ARGS=constants` gave on a loaded virtual machine with an AMD Zen 3
 * core and Linux's default mitigations. "Chosen" is a round number, which was checked only through
 * the pairs of `make bench ARGS=model` that are not held out.
 *
 * On those pairs the model finds about three in four of the cycles that ordinary code really takes.
 * So that the kernel's share stays right, its costs are about three quarters of those measured.
 */
/* After a release, any change to a model needs a new STEADY_MODEL_VERSION, in baseline.h. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_REFERENCE_CPU_H
#define TRANSLATOR_INSTRUMENTS_MODEL_REFERENCE_CPU_H

#include "translator/engine/facts.h"

/* The caches whose misses are reported. Chosen to match the models that peers run in Callgrind. */
#define L1_WAYS 8
#define L1_SETS (32 * KiB / LINE_SIZE / L1_WAYS)
#define LLC_WAYS 16
#define LLC_SETS (8 * MiB / LINE_SIZE / LLC_WAYS)

/* These change only what a miss costs. All are chosen. */
#define L2_LINES (1 * MiB / LINE_SIZE)
#define TLB_PAGES 2048
#define MODEL_PAGE 4096
#define REORDER_WINDOW 256 /* instructions in flight */
#define MISSES_IN_FLIGHT 8
#define LONGEST_PREFETCHED_STRIDE 2048 /* bytes */
#define TLB_MISS_CYCLES 50

#define ISSUE_WIDTH 4		  /* chosen */
#define STRING_BYTES_PER_CYCLE 32 /* chosen */
#define LOAD_LATENCY 4		  /* measured 4.1 */
#define MISPREDICTION_CYCLES 18	  /* measured 17.5 */
/* From a store to a load of the same place. With an addition, measured 1.9 and 12. */
#define FORWARDING_LATENCY 1
#define FLOAT_FORWARDING_LATENCY 9

#define FIRST_TOUCH_CYCLES 6000	 /* measured 8,200: a fault, a page of zeros, and freeing it */
#define CLOCK_READ_CYCLES 70	 /* measured 88, through the vDSO */
#define SYSCALL_CYCLES 1100	 /* measured 1,500 for getppid */
#define TRANSFER_CYCLES 1700	 /* measured 2,700 to read a file; devices cost less */
#define COPIED_BYTES_PER_CYCLE 4 /* chosen: measured 7 to read a file, and 0.8 to extend one */
#define PATH_CYCLES 6000	 /* measured 11,700 to open and close a file */
#define MAPPING_CYCLES 7000	 /* measured 18,700 for mmap and munmap together */
#define THREAD_CYCLES 40000	 /* measured 86,000, with the other calls that start and join one */
#define PROCESS_CYCLES 200000	 /* measured 290,000, in the parent */

enum level {
	LEVEL_L2,
	LEVEL_LLC,
	LEVEL_MEMORY,
};

/* Measured on 256 KiB, 4 MiB and 128 MiB, with the loop's own cycles and any misses in the TLB. */
static const struct level_time {
	uint16_t latency;  /* beyond that of a hit in L1 */
	uint16_t streamed; /* for each line, when a prefetcher runs ahead */
} level_times[] = {
	[LEVEL_L2] = { 11, 2 },	     /* measured 15 and 3.7 */
	[LEVEL_LLC] = { 65, 4 },     /* measured 75 to 290, and 5.5 */
	[LEVEL_MEMORY] = { 350, 9 }, /* measured 540 to 820, and 11 */
};

/* Other instructions issue meanwhile, so @extra is a little under the measured time for each. */
static const struct work_time {
	uint8_t latency; /* until its result can be used */
	uint8_t extra;	 /* what each one takes beyond its issue, even if nothing waits for it */
} work_times[WORK_KINDS] = {
	[WORK_SIMPLE] = { 1, 0 },	  /* by definition */
	[WORK_MOVE] = { 0, 0 },		  /* chosen */
	[WORK_MULTIPLY] = { 3, 0 },	  /* measured 3.0 */
	[WORK_FLOAT_ADD] = { 3, 0 },	  /* measured 3.0 */
	[WORK_FLOAT_MULTIPLY] = { 4, 0 }, /* measured 3.1; chosen, as fused forms are here too */
	[WORK_DIVIDE] = { 12, 4 },	  /* measured 12 and 6 */
	[WORK_WIDE_DIVIDE] = { 15, 6 },	  /* measured 15 and 8 */
	[WORK_FLOAT_DIVIDE] = { 13, 3 },  /* measured 13 and 4.6 */
	[WORK_SQUARE_ROOT] = { 20, 7 },	  /* measured 21 and 9 */
	[WORK_ATOMIC] = { 8, 8 },   /* measured 6; chosen higher, as each also waits for stores */
	[WORK_GATHER] = { 20, 8 },  /* chosen */
	[WORK_STRING] = { 20, 20 }, /* chosen */
	[WORK_MICROCODE] = { 50, 50 }, /* chosen */
};

#endif
