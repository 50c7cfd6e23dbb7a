/* What the rest of the library sees of the translator: regions, runs and their profiles. */
#ifndef TRANSLATOR_TRANSLATOR_H
#define TRANSLATOR_TRANSLATOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <steadycount.h>

#include "base/translator_events.h"

/* Masks of events. */
#define TRANSLATOR_EVENTS(first, end) ((1U << (end)) - (1U << (first)))
#define TRANSLATOR_HEAP_EVENTS TRANSLATOR_EVENTS(TRANSLATOR_ALLOCATIONS, TRANSLATOR_L1D_MISSES)
#define TRANSLATOR_MODEL_EVENTS TRANSLATOR_EVENTS(TRANSLATOR_L1D_MISSES, TRANSLATOR_ALL_EVENTS)

/* Why the translator cannot start, or why a count is only a lower bound. */
struct translator_gap {
	const char *cause; /* a stable word; NULL when there is no gap */
	const char *detail;
	const char *remedy;
};

/* What the instruments have counted, by address or by call stack. */
struct translator_profile;

/* Its strings and profile last until the region or run is next read, reset or closed. */
struct translator_result {
	uint64_t counts[TRANSLATOR_ALL_EVENTS]; /* only those asked for are meaningful */
	struct translator_gap gap;
	/* For the events of instruments: why one has no count, or only a lower bound. */
	const struct translator_gap *absences[TRANSLATOR_ALL_EVENTS];
	const struct translator_gap *shortfalls[TRANSLATOR_ALL_EVENTS];
	const struct translator_profile *profile; /* NULL if there is none */
};

struct translator_request {
	unsigned events;     /* a bit for each enum translator_event */
	bool profile;	     /* also count by instruction address */
	bool stacks;	     /* also count by call stack */
	bool threads;	     /* regions: also count the threads that the region starts */
	bool whole_command;  /* regions under a run: count all of the run's threads */
	bool rows;	     /* runs: keep a row for each thread and program */
	bool stable;	     /* runs: a fixed CPU, stack and address layout */
	bool seeded;	     /* runs: the kernel's random bytes follow from @seed */
	bool real_timing;    /* stable runs: no turns, and the host's clocks and machine */
	uint8_t disturbance; /* stable runs: as in struct steady_options */
	uint64_t seed;
};

/* Return: NULL if the translator can run on this machine, else why not. Cheap after one call. */
const struct translator_gap *translator_unavailable(void);

/* Whether this whole process, and so any command that it runs, is under an outer translator. */
bool translator_is_outer(void);
/* Store whether that run is stable, and its timing. Return: false if there is none that tells. */
bool translator_outer_request(struct translator_request *request);

/*
 * Regions. Public calls that may be made inside one are uncounted calls (uncounted.h): their bodies
 * run natively, and they return into the code cache while any region is running on the thread.
 * Resume, pause and read must be called from such a body. A running region belongs to the thread
 * that resumed it.
 */
struct translator_region;

/* Return: a paused region at zero, or NULL with @why filled in. */
struct translator_region *translator_region_open(const struct translator_request *request,
						 struct translator_gap *why);
void translator_region_close(struct translator_region *region);
/* Bring a paused region back to zero, with no gap. */
void translator_region_reset(struct translator_region *region);
void translator_region_resume(struct translator_region *region);
void translator_region_pause(struct translator_region *region);
/* A paused region will not resume before a reset. The threads that it took in go on natively. */
void translator_region_stop(struct translator_region *region);
void translator_region_read(struct translator_region *region, struct translator_result *result);

/*
 * Odd while the calling thread has a region running, and rising at each change. An interval ran
 * wholly natively only if it saw the same even value at both ends.
 */
extern __thread __attribute__((tls_model("initial-exec"))) uint64_t translator_epoch;

/* Runs: a whole command, with its threads and children. */
struct translator_run;

/* One thread, for as long as it ran one program. */
struct translator_row {
	int pid, tid;
	const char *program;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
};

/* Return: a run that has not started, or NULL with @why filled in. */
struct translator_run *translator_run_open(const struct translator_request *request,
					   struct translator_gap *why);
void translator_run_close(struct translator_run *run);
/*
 * As execve(), once for each run, in a child made by fork() after the open. Async-signal-safe.
 * Return: only on failure, a negative errno value.
 */
int translator_run_exec(struct translator_run *run, const char *path, char *const argv[],
			char *const envp[]);
/* Call these once the command has been waited for, translator_run_finish() first. */
void translator_run_finish(struct translator_run *run);
void translator_run_read(struct translator_run *run, struct translator_result *result);
/* These two return a mask of enum steady_variation. */
unsigned translator_run_variations(const struct translator_run *run);
unsigned translator_run_unfixed(const struct translator_run *run);
/* Visit the rows in the order in which they began. */
void translator_run_rows(struct translator_run *run,
			 void (*visit)(const struct translator_row *row, void *context),
			 void *context);

/* The CPU that a stable run shows on this machine, such as "x86-64-v3". */
const char *translator_stable_cpu(void);

struct translator_span {
	const char *name;
	uint64_t iterations;
	uint64_t counts[TRANSLATOR_ALL_EVENTS];
	const struct translator_gap *absence, *excess; /* why it has no counts, or too high ones */
};

/* Store the spans as of the last read. They last as long as its result. Return: their number. */
size_t translator_run_spans(const struct translator_run *run, const struct translator_span **spans);

/*
 * Visit a profile's nodes, as steady_stacks() does, with counts by enum translator_event.
 * Return: false for lack of memory.
 */
typedef void translator_node_visitor(const struct steady_stack_node *node, void *context);
bool translator_profile_visit(const struct translator_profile *profile,
			      translator_node_visitor *visit, void *context);

#endif
