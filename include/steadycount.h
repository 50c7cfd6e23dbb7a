/* steadycount: count CPU events. Each count has a status, which says how far to trust it. */
#ifndef STEADYCOUNT_H
#define STEADYCOUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
/* As with stat(), a few calls share their name with the struct that they fill in. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
extern "C" {
#endif

/* Bound lazily, the first steady_stop() would run the dynamic linker inside its own region. */
#if __has_attribute(noplt)
#define STEADY_API __attribute__((visibility("default"), noplt))
#else
#define STEADY_API __attribute__((visibility("default")))
#endif

/*
 * Unless it says otherwise, a call that returns int gives 0 or a negative errno value, and every
 * @error and @options may be NULL. A set is used by one thread at a time; different sets are
 * independent. Calls on a set leave errno as it was, and the translator does not count them.
 */

/* How far a value can be trusted, best first. */
enum steady_status {
	STEADY_COUNTED,	  /* the whole interval; a zero is a true zero */
	STEADY_ESTIMATED, /* shared a counter, and was scaled */
	STEADY_INFLATED,  /* an upper bound: includes the translator's own cost */
	STEADY_PARTIAL,	  /* a lower bound: part of the work escaped counting */
	STEADY_MISSING,	  /* no value */
};

/* In options, a source applies to hardware events; software events always come from the kernel. */
enum steady_source {
	STEADY_SOURCE_AUTO, /* in options: choose for each event; in a reading: none could */
	STEADY_SOURCE_PMU,
	STEADY_SOURCE_KERNEL,
	STEADY_SOURCE_TRANSLATOR,
	STEADY_SOURCE_MODEL, /* in a reading: a model of a reference CPU, fed by the translator */
};

/* Whose work is counted. With @cpus, the first three count it only while it is on those CPUs. */
enum steady_scope {
	STEADY_SCOPE_THREAD,	/* the thread that starts the set, or else thread @pid */
	STEADY_SCOPE_PROCESS,	/* this process or @pid: the threads it has and those it starts */
	STEADY_SCOPE_COMMAND,	/* what steady_spawn() runs, with its threads and children */
	STEADY_SCOPE_WHOLE_CPU, /* everything on @cpus, or on all CPUs */
	STEADY_SCOPE_CGROUP,	/* everything in @cgroup, on @cpus or on all CPUs */
};

/* Why a call failed, or why the machine cannot do something. */
struct steady_error {
	int code;	   /* an errno value */
	char cause[32];	   /* a stable word, such as "unknown-event" */
	char message[512]; /* what went wrong, with the evidence */
	char remedy[512];  /* what to do about it; may be empty */
};

/* One result. Its strings belong to the set, and last until it is next started or closed. */
struct steady_reading {
	const char *event; /* as the user spelled it */
	uint64_t value;	   /* meaningless when the status is STEADY_MISSING */
	enum steady_status status;
	enum steady_source source;
	double coverage;    /* the share of the interval that was counted, from 0 to 1 */
	const char *cause;  /* a stable word; NULL when counted */
	const char *detail; /* the cause in a sentence; NULL when counted */
	const char *remedy; /* NULL when counted */
	const char *unit;   /* "ns" for times, else "" */
};

/* Zero this, then set its size: fields that a later release adds take their defaults. */
struct steady_options {
	size_t size;
	enum steady_source source;
	enum steady_scope scope;
	const char *cpus;      /* a list such as "0-3,8"; see enum steady_scope */
	const char *cgroup;    /* a directory, absolute or under /sys/fs/cgroup */
	const char *pin;       /* keep the thread (while started) or the command on these CPUs */
	uint64_t seed;	       /* see @seeded */
	int pid;	       /* see enum steady_scope */
	unsigned delay_ms;     /* start and spawn wait this long before counting another task */
	unsigned max_counters; /* hold at most this many hardware counters at once; 0: no limit */
	unsigned repeats;      /* run each pass this often, and report medians; 0 means 1 */
	bool rerun;	       /* take as many passes as full counts need: see steady_next_run() */
	bool threads;	       /* the calling thread's scope takes in the threads that it starts */
	bool per_cpu;	       /* keep STEADY_PART_CPU parts */
	bool per_thread;       /* keep STEADY_PART_THREAD parts */
	bool per_process;      /* keep STEADY_PART_PROCESS parts */
	bool profile;	       /* count by instruction address; needs the translator */
	bool stable;	       /* a command sees a fixed CPU and layout; needs the translator */
	bool seeded; /* a command's random bytes follow from @seed; needs the translator */
	/*
	 * This process exists to measure, and has no children but the command. The library may
	 * then raise its descriptor limit, and adopt the command's orphans to account for them.
	 */
	bool dedicated;
	bool stacks;	     /* count by call stack; needs the translator */
	bool real_timing;    /* with @stable: keep the host's scheduling, clocks, CPUs and memory */
	uint8_t disturbance; /* with @stable: 0, or a number for STEADY_DISTURBANCE_KIND() */
	bool children; /* a process's scope takes in the processes that it starts from now on */
	/*
	 * With @threads, in a program that steadycount is running: take in every other thread and
	 * process of that command too, as a span does. Elsewhere this does nothing.
	 */
	bool whole_command;
	bool reserved[2];
};

/* Sets */

/* A list of events, and the counters behind them. */
struct steady_set;

/*
 * Open @events, a comma-separated list, stopped. NULL gives a useful list for this machine.
 * An event that this machine cannot count does not fail the call: its reading says why.
 * Return: a set to release with steady_close(), or NULL with nothing left open.
 */
STEADY_API struct steady_set *steady_open(const char *events, const struct steady_options *options,
					  struct steady_error *error);
STEADY_API void steady_close(struct steady_set *set);

/*
 * Start begins a fresh interval, even on a set that is running. A set that counts the calling
 * thread belongs to that thread until it stops. These fail only on misuse: -EINVAL in the wrong
 * state, -EPERM on the wrong thread, -ECHILD in the child of a fork made since the start.
 */
STEADY_API int steady_start(struct steady_set *set);
STEADY_API int steady_stop(struct steady_set *set);
STEADY_API int steady_pause(struct steady_set *set);
STEADY_API int steady_resume(struct steady_set *set);

/* Put into words the negative @result of a call on a set that takes no error of its own. */
STEADY_API void steady_explain(int result, struct steady_error *error);

/* Readings. The set may be running. Before its first start, every reading is missing. */

/* Store the count of @event. Return: 0 only if its status is STEADY_COUNTED, else -ENODATA. */
STEADY_API int steady_count(struct steady_set *set, const char *event, uint64_t *value);
/* Store the whole reading of @event, whatever its status. Return: -ENOENT if not in the set. */
STEADY_API int steady_read(struct steady_set *set, const char *event,
			   struct steady_reading *reading);
/* The number of events, which is the length of every array of readings below. */
STEADY_API size_t steady_size(const struct steady_set *set);
STEADY_API int steady_read_at(struct steady_set *set, size_t index, struct steady_reading *reading);
/* Read every event at one moment. */
STEADY_API int steady_read_all(struct steady_set *set, struct steady_reading *readings);

/*
 * Store the source that event @index will use. If it has none, the status is STEADY_MISSING and the
 * cause says why; otherwise the status is STEADY_ESTIMATED if it must share a counter, or else the
 * best that it can be. The value is 0.
 */
STEADY_API int steady_forecast(struct steady_set *set, size_t index,
			       struct steady_reading *reading);

/*
 * For monitors: end a lap, and store the readings since the start in @totals and those since the
 * previous lap in @laps. Totals never fall. A counter that was taken away, or whose CPU went
 * offline or came online, is set going again; the laps with the gap are partial or missing.
 */
STEADY_API int steady_lap(struct steady_set *set, struct steady_reading *totals,
			  struct steady_reading *laps);
/*
 * Under @max_counters, groups of events take turns, and each lap passes the turn on. To give them
 * all a share of one lap, also pass it on in between. steady_turns() is 1 if none has to wait.
 */
STEADY_API size_t steady_turns(const struct steady_set *set);
STEADY_API int steady_pass_turn(struct steady_set *set);

/*
 * For probes: store the bare running totals of a started set, 0 for an event with no source. It
 * allocates nothing, and makes no system call while steady_reads_in_user_space() holds and the
 * thread has stayed on its CPU since the last read.
 * Return: 0 if each event with a source was counted in full since the previous peek, 1 if not.
 */
STEADY_API int steady_peek(struct steady_set *set, uint64_t *values);
STEADY_API bool steady_reads_in_user_space(const struct steady_set *set);

/* Whose work the set counts, in words, such as "process 4242 and its threads, while on CPU 3". */
STEADY_API const char *steady_scope_text(const struct steady_set *set);

/*
 * A descriptor, owned by the set, that polls readable once the command or the other process that
 * it counts has ended. Return: -ENOENT if the set has no such target.
 */
STEADY_API int steady_target_fd(const struct steady_set *set);
/* Whether the command, other process, other thread or cgroup that the set counts has ended. */
STEADY_API bool steady_target_ended(struct steady_set *set);

/* Parts: the readings, split up. They date from the set's last read, lap or stop. */

enum steady_part_kind {
	STEADY_PART_CPU,
	STEADY_PART_CORE_TYPE, /* always kept; there are none unless the CPU is hybrid */
	STEADY_PART_THREAD,    /* of a translated command, or of a process that was attached to */
	STEADY_PART_PROCESS,   /* of a translated command: one for each program that it ran */
};

struct steady_part {
	int cpu, pid, tid; /* -1 where they do not apply */
	const char *name;  /* the core type's PMU or the program, else "" */
};

STEADY_API size_t steady_part_count(struct steady_set *set, enum steady_part_kind kind);
/* An event that cannot be split this way is missing, with cause "not-split". @laps may be NULL. */
STEADY_API int steady_part_read(struct steady_set *set, enum steady_part_kind kind, size_t index,
				struct steady_part *part, struct steady_reading *totals,
				struct steady_reading *laps);

/* Derived metrics */

struct steady_metric {
	const char *name; /* such as "ipc" */
	const char *unit; /* such as "GHz", "%" or "" */
	double value;
	enum steady_status status;     /* the worst of its inputs; missing if dividing by zero */
	size_t numerator, denominator; /* indices of the inputs */
};

#define STEADY_MAX_METRICS 32

/* Derive metrics from @readings: the set's, a lap's or a part's. Return: how many were stored. */
STEADY_API size_t steady_metrics(const struct steady_set *set,
				 const struct steady_reading *readings,
				 struct steady_metric metrics[STEADY_MAX_METRICS]);

/* Commands, for a set with STEADY_SCOPE_COMMAND */

/*
 * Run @argv as execvp() would, searching the PATH of @envp (NULL: this process's environment), and
 * count it from its first instruction. It inherits descriptors, signal mask and ignored signals.
 * @pid may be NULL; it is stored before the command can run, so a signal handler may use it.
 * Return: on failure no child is left, and the cause is "command-not-found" or "cannot-execute" if
 * the fault is the command's.
 */
STEADY_API int steady_spawn(struct steady_set *set, char *const argv[], char *const envp[],
			    int *pid, struct steady_error *error);
/*
 * Wait for the command, through any signal, and stop the set. @status, which may be NULL, is as
 * from waitpid(). Closing a set whose command has not been waited for leaves the command running.
 */
STEADY_API int steady_wait(struct steady_set *set, int *status);

/* What a translated command did that can change its count, at least after an unrelated edit. */
enum steady_variation {
	STEADY_SAW_THREADS = 1 << 0,
	STEADY_SAW_CLOCKS = 1 << 1,
	STEADY_SAW_RANDOMNESS = 1 << 2,
	STEADY_SAW_SIGNALS = 1 << 3,
	STEADY_SAW_CHILDREN = 1 << 4,
	STEADY_SAW_BENCHMARKS = 1 << 10, /* ran benchmarks whose costs decided their iterations */
	/* Only a stable run without @real_timing tells of those below. */
	STEADY_SAW_FIXED_RANDOMNESS = 1 << 5, /* asked for random bytes, and got fixed ones */
	STEADY_SAW_MACHINE = 1 << 6,	      /* asked about CPUs, memory or its own mappings */
	STEADY_SAW_OUTSIDE = 1 << 7,	      /* took input from, or waited for, something else */
	STEADY_SAW_DATE = 1 << 8,	      /* read the date, which starts at the real one */
	STEADY_SAW_PROCESS_ID = 1 << 9,	      /* forked, or asked for one but not to signal */
};
STEADY_API unsigned steady_variations(const struct steady_set *set);
/* Those that @stable and @seeded left unfixed, so that the very same run may count otherwise. */
STEADY_API unsigned steady_unfixed(const struct steady_set *set);
/* The CPU that a stable command sees on this machine, such as "x86-64-v3". */
STEADY_API const char *steady_stable_cpu(void);

/* How steadycount is running this very program, if it is. */
enum steady_outer_run {
	STEADY_OUTER_NONE,
	STEADY_OUTER_PLAIN,
	STEADY_OUTER_REAL_TIMING, /* stable, with @real_timing */
	STEADY_OUTER_STABLE,
};
STEADY_API enum steady_outer_run steady_outer_run(void);

/*
 * A disturbance changes a stable run as an unrelated edit might, to show how far its count can
 * move. The numbers from 1 go round these kinds in order, by a different amount in each round.
 */
enum steady_disturbance {
	STEADY_DISTURB_PADDING = 1, /* as if the program ran more instructions at its start */
	STEADY_DISTURB_TURN_LENGTH,
	STEADY_DISTURB_RANDOM_BYTES, /* those that are fixed, with or without a seed */
	STEADY_DISTURB_CLOCK_RATE,   /* by a fifth or more: work that a clock ends grows with it */
};
#define STEADY_DISTURBANCE_KIND(number) (((number) + 3) % 4 + 1)

/* Passes and repeats */

/*
 * With @rerun or @repeats among its options, a set needs the work done several times:
 *
 *	do {
 *		steady_start(set);		(or steady_spawn)
 *		work();
 *		steady_stop(set);		(or steady_wait)
 *	} while (steady_next_run(set));
 *
 * Its readings are then the medians of the runs so far; parts and profiles are those of the last
 * run that had any. Starting again after the last run begins afresh.
 * Return: whether another run is needed, which is never so for other sets.
 */
STEADY_API bool steady_next_run(struct steady_set *set);
/* That loop, around a call of @function. */
STEADY_API int steady_measure(struct steady_set *set, void (*function)(void *context),
			      void *context);

struct steady_spread {
	unsigned runs; /* that gave a value */
	uint64_t minimum, median, maximum;
};
STEADY_API int steady_spread(struct steady_set *set, size_t index, struct steady_spread *spread);

struct steady_runs {
	unsigned passes, repeats;
	unsigned done; /* out of passes times repeats */
	/* Counted in each native pass, to show whether they did the same work; NULL if none was. */
	const char *shared_event;
	struct steady_spread shared;
};
STEADY_API void steady_runs(struct steady_set *set, struct steady_runs *runs);

/* Profiles */

/* An address may come more than once; the counts add up to the set's instructions. */
struct steady_site {
	/* A file's path, "[vdso]", "[generated]" or "[unattributed]"; one pointer for each. */
	const char *object;
	uint64_t offset; /* in the file or the vDSO; else the address */
	uint64_t count;
	int pid; /* the process that generated the code; else 0 */
};

/* Visit the sites of a stopped set. Return: -ENODATA if the translator made no profile. */
STEADY_API int steady_sites(struct steady_set *set,
			    void (*visit)(const struct steady_site *site, void *context),
			    void *context);

/* Spans: the parts of its run that a translated command named with <steadycount/span.h>. */

struct steady_span {
	const char *name;
	uint64_t iterations; /* the sum of what STEADY_END_N() gave; each STEADY_END() gives 1 */
};

/* Spans are numbered in the order in which they first began. Call these after steady_wait(). */
STEADY_API size_t steady_span_count(struct steady_set *set);
/* Store the totals of all spans of one name, which include the spans that were nested in them. */
STEADY_API int steady_span_read(struct steady_set *set, size_t index, struct steady_span *span,
				struct steady_reading *readings);

/* Call stacks: a forest of nodes, for a set that was opened with the stacks option. */

enum steady_node_kind {
	STEADY_NODE_ROOT,    /* has no parent, and stands for no function */
	STEADY_NODE_CALL,    /* a function, entered by a call or a tail call */
	STEADY_NODE_ENTRY,   /* where a thread, a region or a signal handler began */
	STEADY_NODE_UNKNOWN, /* a switch of stacks led here, so the callers are unknown */
	STEADY_NODE_CODE,    /* a leaf: one instruction that ran in its parent's frame */
};

/* An address in a program: see struct steady_site. */
struct steady_address {
	const char *object;
	uint64_t offset;
};

/*
 * Several nodes may stand for the same stack, and then add up. Recursion is folded: a call that is
 * already on the stack adds no further level, but every function on the real stack is in the path.
 */
struct steady_stack_node {
	size_t parent; /* the nodes are numbered from 0 as visited; a parent comes first */
	enum steady_node_kind kind;
	/* Roots only: the spans that were open, as indices. Paused spans are left out. */
	const size_t *spans;
	size_t span_count;
	struct steady_address from; /* the call or jump, for STEADY_NODE_CALL */
	struct steady_address to;   /* the code that was entered, or the leaf's instruction */
	uint64_t calls;
	/*
	 * The self cost, with a count for each of the set's events; 0 for an event that the
	 * translator and the models do not count. Code with debug information has its cost in
	 * leaves, which tell inlined functions apart. Other code has it in the function's node.
	 */
	const uint64_t *counts;
};

/*
 * Visit the nodes of a stopped set. Their counts add up to its readings.
 * Return: -ENODATA if the translator kept no stacks.
 */
STEADY_API int steady_stacks(struct steady_set *set,
			     void (*visit)(const struct steady_stack_node *node, void *context),
			     void *context);

/* What this machine can count */

struct steady_event_info {
	const char *name;
	const char *kind;	   /* such as "hardware", "software" or "cache" */
	const char *meaning;	   /* on this CPU; may be empty */
	enum steady_source source; /* STEADY_SOURCE_AUTO if none can count it, and then: */
	const char *cause, *detail, *remedy;
};

/* Visit the events that match @pattern (NULL: all). Strings last only for the visit. */
STEADY_API int steady_list(const char *pattern, const struct steady_options *options,
			   void (*visit)(const struct steady_event_info *event, void *context),
			   void *context, struct steady_error *error);

struct steady_planned_event {
	struct steady_event_info info;
	int pass; /* from 0; -1 if it cannot be counted */
};

struct steady_plan {
	size_t pass_count;
	size_t event_count;
	const struct steady_planned_event *events; /* in the order given */
	size_t limit_count;
	/* What keeps the hardware events from one pass: see steady_limits(), and "offcore". */
	const struct steady_error *limits;
	size_t addable_count;
	const char *const
		*addable; /* with @what_else: events that each fit in without a new pass */
};

/*
 * Split @events into few passes, each shown by a trial to run in full on this machine now.
 * Return: a plan to release with steady_plan_free(), or NULL.
 */
STEADY_API struct steady_plan *steady_plan(const char *events, const struct steady_options *options,
					   bool what_else, struct steady_error *error);
STEADY_API void steady_plan_free(struct steady_plan *plan);

enum steady_ability {
	STEADY_CAN_OPEN_EVENTS,	   /* perf_event_open is allowed at all */
	STEADY_CAN_COUNT_HARDWARE, /* a PMU exists, has a free counter and counts a known loop */
	STEADY_CAN_COUNT_KERNEL,   /* kernel-mode events are allowed */
	STEADY_CAN_COUNT_WHOLE_CPU,
	STEADY_CAN_READ_IN_USER_SPACE,
	STEADY_CAN_TRANSLATE,
	STEADY_CAN_TRANSLATE_COMMANDS, /* the launcher is there, and can share memory */
	STEADY_CAN_MAP_EVENTS,	       /* locked memory is left for an event's page */
};

/* Try @ability. Return: 0 if it works; otherwise @why has the cause that readings would give. */
STEADY_API int steady_diagnose(enum steady_ability ability, struct steady_error *why);

struct steady_core_type {
	char name[64];		/* of its PMU */
	char cpus[256];		/* a list such as "0-7" */
	unsigned counters;	/* general-purpose ones, as the kernel sees them; 0 if unknown */
	unsigned free_counters; /* those that a trial could use just now */
};

/* Store at most @capacity core types. Return: how many were stored. */
STEADY_API size_t steady_core_types(struct steady_core_type *types, size_t capacity);

/*
 * Store at most @capacity things that limit hardware events here, with the causes "counters" (how
 * many there are), "watchdog", "ht-erratum", "counters-busy" and "spec-lock-map".
 * Return: how many were stored.
 */
STEADY_API size_t steady_limits(struct steady_error *limits, size_t capacity);

/* The words used in output, such as "counted" and "translator". */
STEADY_API const char *steady_status_name(enum steady_status status);
STEADY_API const char *steady_source_name(enum steady_source source);
/* The status of a value made from two others: the worse, or missing if they err opposite ways. */
STEADY_API enum steady_status steady_status_combine(enum steady_status a, enum steady_status b);
STEADY_API const char *steady_version(void);

#ifdef __cplusplus
}
#pragma GCC diagnostic pop
#endif
#endif
