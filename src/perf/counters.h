/* A list of groups, open on a target: in each of its places, and on each kind of core. */
#ifndef PERF_COUNTERS_H
#define PERF_COUNTERS_H

#include "perf/execs.h"
#include "perf/tally.h"
#include "perf/target.h"
#include "perf/userpage.h"

/* One group in one place. */
struct group_instance {
	struct copy *copies;
	int copy_count;
	int64_t balance_ns;  /* expected less running time; below 0 by the skew between reads */
	uint64_t pending_ns; /* expected time that no estimate covers yet */
	struct tally *tallies;
};

/* One thread, one CPU, or a thread on a CPU. */
struct target_part {
	struct place place;
	int pmu; /* of its CPU; -1 if that has none, or the place is on every CPU */
	bool open, ever_open;
	/*
	 * Software events that count nothing, and are read for their times. Each may be NULL.
	 * @run_clock: how long the groups should have run here, where their own times do not tell.
	 * @online_clock: on a whole CPU; it runs always, unless the CPU has been offline.
	 */
	struct copy *run_clock, *online_clock;
	uint64_t sampled_at; /* of the online clock */
	struct group_instance *instances;
};

struct counters {
	struct target target;
	const struct group_list *list;
	struct thread_list threads;
	int cpu_count; /* parts for each thread */
	int part_count;
	struct target_part *parts;
	bool has_run_clock, has_hardware;
	bool moves_run_clock; /* among the hardware events, which the kernel times apart */
	/* With either, the first group is of software events, and @prctl_detector is open. */
	bool own_thread, own_process;
	bool raced; /* with the start of a thread */
	struct execs execs;
	bool running;
	int turn;		    /* the group that is enabled, when they take turns */
	struct copy prctl_detector; /* disabled, until a prctl enables all that its opener has */
	/* Its page's lock moves once it runs, which can be seen with no system call. */
	struct userpages detector_page;
	uint32_t detector_lock;
	/* The tallies of every instance: now, and at the ends of the last two laps. */
	int tally_count;
	struct tally *tallies, *lap_end, *lap_start;
	bool lapped;
	/* The one hardware group's pages, on each kind of core, if it is read from user space. */
	struct userpages pages[PMUS_MAX_CORE];
	const struct userpages *mapped; /* those of them that last gave a reading */
	struct group_instance *instances;
	struct copy *copies;
};

/* Which parts to add up: -1 stands for all. */
struct selection {
	int cpu, tid;
	bool lap;
};

/* In counters.c */

/* Open @list, paused, unless it starts at an exec. @list must outlast the result. */
struct counters *counters_open(const struct group_list *list, const struct target *target,
			       struct steady_error *why);
/* In the child of a fork, which has no pages: drop the parent's events, but keep the tallies. */
void counters_disown(struct counters *counters);
void counters_close(struct counters *counters);
int target_part_open(struct counters *counters, struct target_part *part);
void target_part_close(const struct counters *counters, struct target_part *part);

/* In run_clock.c */

/* Whether run clocks have to be moved, and can be, for them to keep the hardware events' time. */
bool run_clock_must_move(const struct group *hardware);
int run_clock_open(const struct counters *counters, struct target_part *part);

/* In sampling.c. None of these allocates. */

/* Bring paused counters back to zero. */
void counters_reset(struct counters *counters);
void counters_resume(struct counters *counters);
void counters_pause(struct counters *counters);
/* Bring the tallies of running counters up to date. */
void counters_sample(struct counters *counters);
/* Call these before and after the sample that ends a lap. The next group then has its turn. */
void counters_end_turn(struct counters *counters);
void counters_lap(struct counters *counters);
/* After counters_end_turn(), let the next group have its turn. */
void counters_pass_turn(struct counters *counters);
/* Note that work escaped from every counter of @part, or of all parts if it is NULL. */
void counters_gap(struct counters *counters, struct target_part *part, const struct cause *cause);
/* The rest of counters_read_pages(): the thread may have moved to another kind of core. */
bool counters_read_other_pages(struct counters *counters, uint64_t *gains);
/* Return: false if no part is selected. */
bool counters_sum(const struct counters *counters, int group, int member,
		  const struct selection *selection, struct tally *sum);

/* In frozen.c: counters can stand still with equal times, so these are compared with clocks. */

/* Call this before a stretch on the calling thread, and the next after each sample of it. */
void frozen_arm_thread(struct counters *counters);
void frozen_check_thread(struct counters *counters);
/* The same two, for the caller's own process. */
void frozen_arm_process(struct counters *counters);
void frozen_check_process(struct counters *counters);
/* Return: whether the part's CPU has been offline since the last check. */
bool frozen_check_cpu(struct target_part *part);

/*
 * Store what each member of the mapped group has gained since the last sample, with no system call.
 * Return: false if a sample is needed.
 */
static inline bool counters_read_pages(struct counters *counters, uint64_t *gains)
{
	return (userpages_read(counters->mapped, gains) ||
		counters_read_other_pages(counters, gains)) &&
	       counters->detector_page.pages[0]->lock == counters->detector_lock;
}

#endif
