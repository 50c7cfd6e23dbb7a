/* Measure one short call on each core, and account for the differences. */
#ifndef STEADYCOUNT_CORES_H
#define STEADYCOUNT_CORES_H

#include <stdio.h>
#include <steadycount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An integer that was not measured in full. Such a ratio is NAN. */
#define STEADY_UNKNOWN UINT64_MAX

enum steady_phase {
	STEADY_PHASE_FIRST,
	STEADY_PHASE_WARM,
	STEADY_PHASE_IDLE,     /* after the thread slept */
	STEADY_PHASE_EVICTED,  /* an experiment: after the caches were flushed */
	STEADY_PHASE_REWARMED, /* its control: the call after that */
	STEADY_PHASE_EMPTY,    /* the probe around nothing */
};

/*
 * The library allocates the structures of a result, and may add fields at their ends. They last
 * until steady_cores_free().
 */

/* One call. Nothing has been subtracted for the probe's own cost. */
struct steady_sample {
	uint64_t cpu;	   /* where it began */
	uint64_t phase;	   /* an enum steady_phase */
	uint64_t round;	   /* the process, or the probe, that took it */
	uint64_t start_ns; /* on a clock that all CPUs share */
	uint64_t ns;
	uint64_t switches;     /* times that the thread was switched out */
	uint64_t moved;	       /* 1 if it ran on another CPU as well */
	uint64_t blocked_ns;   /* off the CPU because it slept or waited */
	uint64_t preempted_ns; /* off the CPU although ready to run */
	uint64_t page_faults;
};

/*
 * Evidence other than samples, under the name that saved samples give it, such as "reference_hz".
 * Its value may be STEADY_UNKNOWN. A NULL name ends a list of these, whose layout never changes.
 */
struct steady_fact {
	const char *name;
	uint64_t value;
};

/* An event that was asked for. One with a cause was never counted. */
struct steady_cores_event {
	const char *name;
	const char *cause, *detail, *remedy;
};

/* The calls of one phase on one core. Figures are medians unless they say otherwise. */
struct steady_calls {
	size_t count;
	uint64_t min_ns, median_ns, p99_ns, max_ns;
	uint64_t page_faults;
	uint64_t off_cpu_ns; /* mean */
	uint64_t switches;   /* in all */
	uint64_t moves;	     /* calls that moved */
	uint64_t interrupts; /* in all that the core took, during the calls and between them */
	uint64_t instructions;
	enum steady_source instructions_source;
	double utilisation;	/* reference cycles in user mode, over elapsed time */
	double ghz;		/* while running */
	double kernel_share;	/* of cycles */
	double ipc;		/* in user mode */
	const uint64_t *events; /* in the order of steady_cores_event() */

	/* A typical call is the median. It is its base, its phase's findings, and the rest. */
	uint64_t typical_ns, base_ns, unexplained_ns;
	const char *settle;    /* what would explain the rest; NULL if nothing is left over */
	const char *ruled_out; /* causes that the evidence excludes; NULL if none */

	const struct steady_sample *const *samples; /* all @count of them, in order */
};

struct steady_finding {
	/*
	 * "page-faults", "off-cpu", "preemption", "migration", "halted", "kernel-time",
	 * "low-frequency", "cold-caches", "deep-idle", "different-work", "slower-core" or
	 * "busy-sibling"
	 */
	const char *cause;
	enum steady_phase phase;
	uint64_t ns;  /* of a typical call, which a rival task may miss; or of a slow call */
	double share; /* the same, from 0 to 1 */
	const char *detail, *remedy;
};

/* One of the slowest calls, explained against the warm calls on its core. */
struct steady_slow_call {
	const struct steady_sample *sample;
	const struct steady_calls *calls; /* the figures and the account of this call alone */
	const char *label;		  /* the text columns of a loaded sample, or NULL */
	bool stands_out;		  /* it took over twice the median of its phase and core */
	size_t finding_count;
};

struct steady_idle_state {
	const char *name;
	uint64_t latency_us;
	uint64_t entries; /* while warm calls and calls after idle were measured */
	const struct steady_fact *facts;
};

struct steady_core {
	int cpu;
	const char *type;    /* the kind of core; "" if all are alike */
	uint64_t capacity;   /* the scheduler's rating, where the fastest core has 1,024 */
	int sibling;	     /* another SMT thread of this core, or -1 */
	double sibling_busy; /* the share of the time that it was busy */
	uint64_t probe_ns;   /* what an empty probe reads here: each sample includes it */
	uint64_t pair_ns;    /* what a begin and an end cost the program here */
	uint64_t overflow;   /* calls that found the buffer full, and are in no figure */
	size_t finding_count, idle_state_count;
	const struct steady_fact *facts;
};

struct steady_cores {
	const char *name;
	uint64_t idle_ns;	  /* the sleep before each call after idle, or 0 */
	uint64_t held_latency_us; /* STEADY_UNKNOWN if none was held */
	size_t core_count, event_count, sample_count;
	const struct steady_fact *facts;
};

enum steady_cores_flag {
	/*
	 * Start all cores at once from a barrier. Unless they are fresh, each round has new
	 * threads, and the function must be thread-safe.
	 */
	STEADY_CORES_TOGETHER = 1 << 0,
	/*
	 * Measure in children made by fork(), so that each first call is truly the first, and a
	 * crash or a hang is an error. The caller sees none of the function's effects on memory.
	 */
	STEADY_CORES_FRESH = 1 << 1,
	/*
	 * Skip the extra calls that test causes, with flushed caches and under the translator. They
	 * are always made in a child, and are dropped if they fail there.
	 */
	STEADY_CORES_NO_EXPERIMENTS = 1 << 2,
	/* Hold latency_us for the run, as steady_latency_hold() does. */
	STEADY_CORES_HOLD_LATENCY = 1 << 3,
};

/* Zero this, then set its size: fields that a later release adds take their defaults. */
struct steady_cores_options {
	size_t size;
	const char *name;   /* what is measured, for reports */
	const char *cpus;   /* such as "0-3,8"; by default, those that this thread may run on */
	const char *events; /* to count besides those that the account needs */
	/*
	 * Runs on the core before its first call, unmeasured. To give up, it returns non-zero, and
	 * may fill in @error.
	 */
	int (*setup)(void *argument, struct steady_error *error);
	unsigned flags;	     /* of enum steady_cores_flag */
	unsigned rounds;     /* visits to each core, each with a first call if fresh; default 5 */
	size_t calls;	     /* warm calls in each round; by default, those of 12 ms, up to 500 */
	uint64_t idle_ns;    /* also measure calls after a sleep this long */
	uint64_t timeout_ns; /* if fresh, the longest that one call may take; default 10 s */
	uint32_t latency_us;
	/* Called between rounds, on the calling thread. */
	void (*progress)(void *argument, size_t done, size_t total);
	/*
	 * For a function that does not exist until @setup has loaded it, as with dlopen(): give
	 * steady_cores_run() a NULL function, and have @setup store it where this points.
	 */
	void (*const *loaded_function)(void *argument);
};

/*
 * Call @function many times on each core. The calling thread's affinity is the same afterwards.
 * @options and @error may be NULL.
 * Return: a result to release with steady_cores_free(), or NULL.
 */
STEADY_API struct steady_cores *steady_cores_run(void (*function)(void *argument), void *argument,
						 const struct steady_cores_options *options,
						 struct steady_error *error);
STEADY_API void steady_cores_free(struct steady_cores *cores);

/*
 * Each of these returns NULL past the end. Cores are in order of CPU, and findings by phase. A
 * later sample has a higher address.
 */
STEADY_API const struct steady_core *steady_cores_core(const struct steady_cores *cores,
						       size_t index);
STEADY_API const struct steady_cores_event *steady_cores_event(const struct steady_cores *cores,
							       size_t index);
STEADY_API const struct steady_sample *steady_cores_sample(const struct steady_cores *cores,
							   size_t index);
/* The counts of a sample, in the order of steady_cores_event(). */
STEADY_API const uint64_t *steady_cores_counts(const struct steady_cores *cores, size_t index);
/* The text columns of a loaded sample, or NULL if it has none. */
STEADY_API const char *steady_cores_label(const struct steady_cores *cores, size_t index);
STEADY_API const struct steady_finding *steady_core_finding(const struct steady_core *core,
							    size_t index);
STEADY_API const struct steady_idle_state *steady_core_idle_state(const struct steady_core *core,
								  size_t index);
/* Slowest first: 10 calls, and up to 100 while they take over twice as long as a warm call. */
STEADY_API const struct steady_slow_call *steady_cores_slowest(const struct steady_cores *cores,
							       size_t index);
STEADY_API const struct steady_finding *
steady_slow_call_finding(const struct steady_slow_call *call, size_t index);
/* Return: NULL if the core has no call in @phase. */
STEADY_API const struct steady_calls *steady_core_calls(const struct steady_core *core,
							enum steady_phase phase);
STEADY_API const char *steady_phase_name(enum steady_phase phase);

/* Write all samples to @path, atomically. Return: 0, or a negative errno value. */
STEADY_API int steady_cores_save(const struct steady_cores *cores, const char *path,
				 struct steady_error *error);
/* Read and explain saved samples. The cause "not-samples" means another kind of file. */
STEADY_API struct steady_cores *steady_cores_load(const char *path, struct steady_error *error);
/*
 * The same from the rest of @file, which messages call @name. It must be able to seek if a column
 * other than "label" holds text.
 */
STEADY_API struct steady_cores *steady_cores_read(FILE *file, const char *name,
						  struct steady_error *error);
/* Write the samples as plain CSV, with no facts. Return: 0, or -EIO if @out has an error. */
STEADY_API int steady_cores_write_csv(const struct steady_cores *cores, FILE *out);

/*
 * Keep every CPU out of idle states that take more than @microseconds to leave, until the release
 * or the end of the process. It needs write access to /dev/cpu_dma_latency.
 * Return: a handle, or a negative errno value.
 */
STEADY_API int steady_latency_hold(uint32_t microseconds, struct steady_error *error);
STEADY_API void steady_latency_release(int handle);

#ifdef __cplusplus
}
#endif
#endif
