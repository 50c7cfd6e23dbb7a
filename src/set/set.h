/* The inside of a set. */
#ifndef SET_SET_H
#define SET_SET_H

#include <errno.h>
#include <steadycount.h>
#include <sys/resource.h>

#include "events/metrics.h"
#include "perf/counters.h"
#include "set/causes.h"
#include "set/reading.h"
#include "set/scope.h"
#include "translator/translator.h"
#include "translator/uncounted.h"

/*
 * SET_CALL(int, steady_stop, (struct steady_set *set)) { ... } defines a public function whose own
 * instructions no region counts. Another such function must call it as direct_steady_stop().
 */
#define SET_CALL(type, name, parameters)                                  \
	__attribute__((used)) type direct_##name parameters; /* NOLINT */ \
	TRANSLATOR_UNCOUNTED(name, direct_##name);                        \
	type direct_##name parameters /* NOLINT */

/* Leave errno as it was when the enclosing block ends. */
#define KEEP_ERRNO __attribute__((cleanup(restore_errno), unused)) const int kept_errno = errno

static inline void restore_errno(const int *kept)
{
	errno = *kept;
}

/* What the runs so far gave for one event. */
struct history {
	unsigned count;
	uint64_t *values; /* in rising order */
	bool recorded;
	struct steady_reading worst;
	struct note *note;
};

/* One event, and how it is counted. */
struct slot {
	struct event *event;
	enum steady_source source; /* STEADY_SOURCE_AUTO if it has none */
	int pass;
	bool on_perf; /* then it has a position among the groups of its pass */
	unsigned modes;
	struct group_position position;
	enum usage_item usage; /* if it is on perf too, that counts user mode as a fallback */
	bool checks_children;  /* perf can show that a command's usage lacks some children */
	/* Known at the open. An event that is busy now keeps its source, in case that changes. */
	const struct cause *absence, *shortfall, *excess, *busy;
	struct note *note;
	unsigned silent_terms; /* in a guest, a bit for each term whose counter has never moved */
	uint64_t highest;      /* total given out in this interval */
	struct tally lap_mark; /* its tally at the end of the last lap */
	struct history history;
};

static inline bool slot_is_native(const struct slot *slot)
{
	return slot->source == STEADY_SOURCE_PMU || slot->source == STEADY_SOURCE_KERNEL;
}

/* The peak of a span or a lap cannot be told from the peak of the whole. */
static inline bool slot_is_peak(const struct slot *slot)
{
	return slot->event->flow == (int)TRANSLATOR_PEAK_HEAP_BYTES;
}

/* What counts during one run of the work. */
struct pass {
	struct group_list groups;
	int hardware_groups;
	bool translated, timed;
	bool begun;
	struct counters *counters;
	struct note *failure; /* why the groups are not open */
	uint64_t owner;	      /* the thread that they were opened for */
	uint64_t wall_ns, wall_mark;
	uint64_t epoch;	 /* the translator's, when counting began */
	bool overlapped; /* with a translated region */
	unsigned usage_items;
	struct usage_subject subject;
	struct usage usage_mark;
	struct tally usage[USAGE_ITEMS];
	int user_faults;  /* the member of the first group that shows lost children, or -1 */
	bool usage_short; /* it sees one thread of several */
	bool usage_early; /* children bring with them what they used before counting resumed */
};

struct translation {
	struct translator_request request;
	struct translator_region *region;
	struct translator_run *run;
	bool collected; /* the result is up to date */
	struct translator_result result;
	struct cause gap;
	struct note *failure;
};

/* A translated command's counts for a thread or a program. */
struct part_row {
	struct steady_part part;
	int order;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
};

struct part_rows {
	bool listed, incomplete;
	struct part_row *items;
	size_t count, capacity;
};

/* The usage of the orphans that this process adopted. */
struct orphans {
	struct rusage ended;
	bool any, alive;
};

enum set_state {
	SET_STOPPED,
	SET_RUNNING,
	SET_PAUSED,
	SET_FORKED, /* it was running or paused in the parent */
};

/* Reads that need no system call, as the counters' mapped pages say what has been added. */
struct fast_reads {
	bool ready; /* the set is running, and every event has been counted in full so far */
	struct steady_reading *bases; /* each event's reading at the last system call */
};

/* The work is run once for each pass, and all of that once for each repeat. */
struct run_counts {
	unsigned wanted, done;
};

/* What steady_lap() and steady_peek() remember from one call to the next. */
struct laps {
	bool any;
	uint64_t refresh_ns; /* what the last lap took to read its counters */
	uint64_t peeked_losses;
};

struct spawned_command {
	pid_t pid;	  /* 0 once it has been waited for */
	bool whole;	  /* counting has not paused since its exec */
	bool ended_early; /* before the delay did */
	struct orphans orphans;
};

struct translated_parts {
	struct part_rows threads, programs;
};

struct steady_set {
	enum set_state state;
	uint64_t owner;	      /* the thread that started it */
	uint64_t process;     /* the one that last used it */
	int size, slot_count; /* after the user's events come the passes' shared ones */
	struct slot *slots;
	struct fast_reads fast;
	int pass_count;
	struct pass *passes, *pass;
	struct run_counts runs;
	struct translation translation;
	struct event_list list, shared;
	int metric_count;
	struct metric_match *metrics;
	struct laps laps;
	struct spawned_command command;
	struct translated_parts parts;
	struct cpus affinity; /* to go back to, if pinned */
	struct scope scope;
};

/* In identity.c */

/* Zero in the child of a fork. */
extern uint64_t *identity_process_word;
/* Zero until identity_thread() is called on the thread. */
extern __thread __attribute__((tls_model("initial-exec"))) uint64_t identity_thread_word;
/* Numbers that, unlike a PID or a pthread_t, are never used again. */
uint64_t identity_process(void);
uint64_t identity_thread(void);

/* In sources.c */

/* What the machine allows for a scope. Each answer is sought once, when it is first needed. */
struct survey {
	const struct scope *scope;
	struct access_answer {
		bool asked;
		int result;
		struct steady_error why;
	} user, kernel, pmu;
};

/* Whether the calling thread's own instructions are what a PMU would count just now. */
bool sources_run_natively(void);
/* Give @slot, whose event is set, the source that it would have alone. Return: 0 or -ENOMEM. */
int sources_choose(struct survey *survey, struct slot *slot);
/* Choose for all the slots of @set. Return: 0 or -ENOMEM. */
int sources_choose_all(struct steady_set *set);

/* In layout.c */

/* Share the slots out among passes and groups. Return: 0 or -ENOMEM. */
int layout_passes(struct steady_set *set);

/* In open.c */

/* Parse, choose and lay out, but open no counter. @rerun adds to the options. */
struct steady_set *set_prepare(const char *events, const struct steady_options *options, bool rerun,
			       struct steady_error *error);
void direct_steady_close(struct steady_set *set);

/* In pass.c */

/* Open the counters of @pass afresh. If that fails, its readings say why. */
void pass_open(struct steady_set *set, struct pass *pass);
void pass_reset(struct steady_set *set, struct pass *pass);
void pass_resume(struct steady_set *set, struct pass *pass);
/* Bring a running pass up to date, and then @pause it or not. */
void pass_sample(struct steady_set *set, struct pass *pass, bool pause);

/* In control.c */

/* Return: 0 if the caller may use @set, or else -EPERM. Notices a fork. */
int set_enter(struct steady_set *set);
/* Make the pass of the next run the current one, at zero. */
void set_begin_run(struct steady_set *set);
void set_end_run(struct steady_set *set);
/* Stop counting, if the set is, and keep nothing of the run. */
void set_abandon(struct steady_set *set);

/* In command.c */

/* Reap the orphans of a running command that have ended, or a long run would pile them up. */
void command_reap_orphans(struct steady_set *set);

/* In read.c */

int direct_steady_read_at(struct steady_set *set, size_t index, struct steady_reading *reading);
/* Prepare the readings that a read of the mapped pages completes, if it can. */
void set_prepare_fast_reads(struct steady_set *set);

/* In evidence.c */

/* Return: @words, filled in, or NULL with no @gap. A reading keeps only their strings. */
const struct cause *cause_of_gap(const struct translator_gap *gap, struct cause *words);
/* Fetch the counts of the region or run, unless they are up to date. */
void set_collect(struct steady_set *set);
/* Whether the event is a time, cycles or a software event, which the translator only adds to. */
bool slot_measures_cost(const struct slot *slot);
/* Gather all but the tally of @slot. Return: whether it has one. */
bool slot_circumstances(const struct steady_set *set, const struct slot *slot,
			struct evidence *evidence);
/* Return: false if @selection takes in nothing. */
bool slot_sum_counters(const struct steady_set *set, const struct slot *slot,
		       const struct selection *selection, struct tally *tally);
/* Take the value of @slot from the translator's @counts, with whatever they fall short by. */
void slot_take_translated(const struct steady_set *set, const struct slot *slot,
			  const uint64_t *counts, struct evidence *evidence);
/* The models are a part of the translator, but users see them as a source of their own. */
enum steady_source slot_shown_source(const struct slot *slot);
void slot_gather(struct steady_set *set, struct slot *slot, struct evidence *evidence);
void slot_judge(const struct slot *slot, const struct evidence *evidence,
		struct steady_reading *reading);
/* The reading of the latest run, as of the last refresh. */
void slot_read(struct steady_set *set, struct slot *slot, struct steady_reading *reading);

/* In runs.c */

void runs_forget(struct steady_set *set);
void runs_record(struct steady_set *set);
/* Return: false if no run has counted @slot yet. */
bool runs_median(const struct slot *slot, struct steady_reading *reading);

/* In parts.c */

void parts_forget(struct steady_set *set);

#endif
