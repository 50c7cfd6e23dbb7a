/* Counting a command, from its exec to its end. */
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "set/launch.h"
#include "set/set.h"

/* A process that ignores SIGCHLD is never told how its children ended. */
static bool children_were_ignored;

static void open_run(struct steady_set *set)
{
	struct translation *translation = &set->translation;
	struct translator_gap why;

	parts_forget(set);
	if (translation->run)
		translator_run_close(translation->run);
	free(translation->failure);
	translation->run = translator_run_open(&translation->request, &why);
	translation->failure =
		translation->run ? NULL : note_from_words(why.cause, why.detail, why.remedy);
	translation->collected = false;
}

static void dedicate(const struct pass *pass)
{
	struct sigaction action;

	if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN) {
		signal(SIGCHLD, SIG_DFL);
		children_were_ignored = true;
	}
	if (pass->usage_items)
		prctl(PR_SET_CHILD_SUBREAPER, 1);
}

struct spawning {
	struct steady_set *set;
	int *pid;
};

static void prepare(const struct launch *launch, void *context)
{
	const struct spawning *spawning = context;
	struct steady_set *set = spawning->set;

	if (spawning->pid)
		*spawning->pid = launch->pid;
	scope_follow(&set->scope, launch->pid);
	set->scope.target.place.pid = launch->pid;
	pass_open(set, set->pass);
	pass_reset(set, set->pass);
	set->pass->wall_mark = host_clock_ns(CLOCK_MONOTONIC);
}

static void begin_counting(struct steady_set *set, const struct launch *launch)
{
	struct pass *pass = set->pass;

	set->command.pid = launch->pid;
	set->command.orphans = (struct orphans){ 0 };
	set->state = SET_RUNNING;
	pass->usage_mark = launch->baseline;
	set->command.whole = !set->scope.options.delay_ms;
	if (set->command.whole)
		return;
	scope_delay(&set->scope);
	set->command.ended_early = scope_target_ended(&set->scope);
	pass_resume(set, pass);
}

SET_CALL(int, steady_spawn,
	 (struct steady_set * set, char *const argv[], char *const envp[], int *pid,
	  struct steady_error *error))
{
	KEEP_ERRNO;
	struct spawning spawning = { set, pid };
	struct launch launch = { .argv = argv,
				 .envp = envp ? envp : environ,
				 .prepare = prepare,
				 .context = &spawning };
	int result;

	if (set_enter(set) || set->scope.options.scope != STEADY_SCOPE_COMMAND || set->command.pid)
		return error_set(error, EINVAL, "wrong-state",
				 "only a set with the command scope and no command can spawn");
	if (!argv || !argv[0])
		return error_set(error, EINVAL, "bad-options", "there is no command to run");
	set_begin_run(set);
	set->pass->begun = set->command.ended_early = false;
	set->state = SET_STOPPED;
	if (set->scope.options.dedicated)
		dedicate(set->pass);
	if (set->pass->translated) {
		open_run(set);
		launch.run = set->translation.run;
	}
	launch.pin = set->scope.pinned ? &set->scope.pin : NULL;
	launch.ignore_children = children_were_ignored;
	launch.usage_items = set->pass->usage_items;
	result = launch_command(&launch, error);
	if (!result) {
		begin_counting(set, &launch);
		return 0;
	}
	set->pass->begun = false;
	if (pid)
		*pid = 0;
	return result;
}

static void add_rusage(struct rusage *sum, const struct rusage *more)
{
	timeradd(&sum->ru_utime, &more->ru_utime, &sum->ru_utime);
	timeradd(&sum->ru_stime, &more->ru_stime, &sum->ru_stime);
	sum->ru_minflt += more->ru_minflt;
	sum->ru_majflt += more->ru_majflt;
	sum->ru_nvcsw += more->ru_nvcsw;
	sum->ru_nivcsw += more->ru_nivcsw;
}

static bool adopts(const struct steady_set *set)
{
	return set->scope.options.dedicated && set->pass->usage_items;
}

/* Reap orphans until the command has ended, or WNOHANG stops it. Procfs still shows the command. */
static int await_end(struct steady_set *set, int flags)
{
	for (;;) {
		siginfo_t child = { 0 };
		struct rusage rusage;

		if (TEMP_FAILURE_RETRY(waitid(adopts(set) ? P_ALL : P_PID, set->command.pid, &child,
					      WEXITED | WNOWAIT | flags)))
			return -errno;
		if (child.si_pid == set->command.pid || !child.si_pid)
			return 0;
		if (wait4(child.si_pid, NULL, 0, &rusage) > 0)
			add_rusage(&set->command.orphans.ended, &rusage);
		set->command.orphans.any = true;
		/* Its usage is added only when the command ends. */
		for (int item = 0; flags && item < USAGE_ITEMS; item++)
			tally_gap(&set->pass->usage[item], &cause_usage_short);
	}
}

void command_reap_orphans(struct steady_set *set)
{
	if (set->command.pid && adopts(set))
		await_end(set, WNOHANG);
}

static void reap_orphans(struct orphans *orphans)
{
	struct rusage rusage;
	pid_t pid;

	while ((pid = wait4(-1, NULL, WNOHANG, &rusage)) > 0) {
		add_rusage(&orphans->ended, &rusage);
		orphans->any = true;
	}
	orphans->alive = pid == 0;
}

/* Procfs saw the command's own threads; wait4 adds those of all that has ended. */
static void finish_usage(struct steady_set *set, const struct usage *whole,
			 const struct orphans *orphans)
{
	struct pass *pass = set->pass;

	pass->usage_early |= orphans->any && !set->command.whole;
	for (int item = 0; item < USAGE_ITEMS; item++) {
		struct tally *tally = &pass->usage[item];
		uint64_t mark = pass->usage_mark.values[item];

		if (whole->known & USAGE_BIT(item)) {
			tally->value += whole->values[item] > mark ? whole->values[item] - mark : 0;
			tally->gaps = set->command.whole ? 0 : tally->gaps;
		} else if (orphans->any) {
			tally_gap(tally, &cause_usage_short);
		}
		if (orphans->alive)
			tally_gap(tally, &cause_orphans);
		if (pass->usage_mark.drops_children)
			tally_gap(tally, &cause_usage_short);
	}
}

/*
 * A child that nobody waits for takes its usage with it, but perf has counted its faults. Perf also
 * counts a fault that is retried or fatal, so only a large excess shows that.
 */
static void look_for_lost_children(struct steady_set *set, const struct rusage *rusage)
{
	struct pass *pass = set->pass;
	uint64_t accounted = rusage->ru_minflt + rusage->ru_majflt;
	struct tally seen;

	if (pass->user_faults < 0 || !pass->counters ||
	    !counters_sum(pass->counters, 0, pass->user_faults,
			  &(struct selection){ -1, -1, false }, &seen) ||
	    seen.value <= accounted + accounted / 8 + 16)
		return;
	for (int item = 0; item < USAGE_ITEMS; item++)
		if (!pass->usage[item].gaps)
			tally_gap(&pass->usage[item], set->scope.options.dedicated
							      ? &cause_usage_short
							      : &cause_orphans);
}

static void finish(struct steady_set *set, struct rusage *rusage, struct orphans *orphans)
{
	struct usage whole = { 0 };

	if (adopts(set))
		reap_orphans(orphans);
	add_rusage(rusage, &orphans->ended);
	usage_from_rusage(rusage, &whole);
	finish_usage(set, &whole, orphans);
	look_for_lost_children(set, rusage);
}

SET_CALL(int, steady_wait, (struct steady_set * set, int *status))
{
	KEEP_ERRNO;
	struct rusage rusage;
	int result;

	if (set_enter(set) || !set->command.pid)
		return set && set->state == SET_FORKED ? -ECHILD : -EINVAL;
	result = await_end(set, 0);
	if (set->state == SET_RUNNING)
		pass_sample(set, set->pass, true);
	if (!result && wait4(set->command.pid, status, 0, &rusage) < 0)
		result = -errno;
	set->command.pid = 0;
	if (set->pass->translated && set->translation.run)
		translator_run_finish(set->translation.run);
	if (!result && set->state == SET_RUNNING)
		finish(set, &rusage, &set->command.orphans);
	if (set->pass->translated && set->translation.run)
		set_collect(set);
	if (set->state != SET_STOPPED)
		set_end_run(set);
	/* The caller reaped the command itself, or ignores SIGCHLD. */
	return result == -ECHILD ? -ESRCH : result;
}

SET_CALL(unsigned, steady_variations, (const struct steady_set *set))
{
	return set->translation.run && !set->command.pid
		       ? translator_run_variations(set->translation.run)
		       : 0;
}

SET_CALL(unsigned, steady_unfixed, (const struct steady_set *set))
{
	return set->translation.run && !set->command.pid
		       ? translator_run_unfixed(set->translation.run)
		       : 0;
}

enum steady_outer_run steady_outer_run(void)
{
	struct translator_request outer;

	if (!translator_outer_request(&outer))
		return STEADY_OUTER_NONE;
	if (!outer.stable)
		return STEADY_OUTER_PLAIN;
	return outer.real_timing ? STEADY_OUTER_REAL_TIMING : STEADY_OUTER_STABLE;
}

const char *steady_stable_cpu(void)
{
	return translator_stable_cpu();
}
