#include "set/usage.h"
#include "base/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct thread_walk {
	pid_t pid;
	unsigned wanted;
	bool with_children, has_children, readable;
	uint64_t time_ns, switches, migrations;
};

enum usage_item usage_item_of(const struct event *event)
{
	if (event->kind == EVENT_MODE_TIME)
		return strcmp(event->id, "user_time") == 0 ? USAGE_USER_TIME : USAGE_SYSTEM_TIME;
	if (event->kind != EVENT_SOFTWARE || !event->term_count)
		return USAGE_NONE;
	switch (event->terms[0].codes[0].config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
		return USAGE_TIME;
	case PERF_COUNT_SW_PAGE_FAULTS:
		return USAGE_FAULTS;
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return USAGE_MINOR_FAULTS;
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return USAGE_MAJOR_FAULTS;
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return USAGE_SWITCHES;
	case PERF_COUNT_SW_CPU_MIGRATIONS:
		return USAGE_MIGRATIONS;
	default:
		return USAGE_NONE;
	}
}

/* Return: 0 if it is gone. */
static uint64_t process_time(pid_t pid)
{
	/* The kernel's name for that clock, which clock_getcpuclockid() spends a call to check. */
	return host_clock_ns((clockid_t)(~(unsigned)pid << 3 | 2));
}

static void set_item(struct usage *usage, enum usage_item item, uint64_t value)
{
	usage->values[item] = value;
	usage->known |= USAGE_BIT(item);
}

static void set_faults(struct usage *usage, uint64_t minor, uint64_t major)
{
	set_item(usage, USAGE_FAULTS, minor + major);
	set_item(usage, USAGE_MINOR_FAULTS, minor);
	set_item(usage, USAGE_MAJOR_FAULTS, major);
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

void usage_from_rusage(const struct rusage *rusage, struct usage *usage)
{
	set_item(usage, USAGE_TIME, timeval_ns(rusage->ru_utime) + timeval_ns(rusage->ru_stime));
	set_item(usage, USAGE_USER_TIME, timeval_ns(rusage->ru_utime));
	set_item(usage, USAGE_SYSTEM_TIME, timeval_ns(rusage->ru_stime));
	set_faults(usage, rusage->ru_minflt, rusage->ru_majflt);
	set_item(usage, USAGE_SWITCHES, rusage->ru_nvcsw + rusage->ru_nivcsw);
}

static void add_thread(struct thread_walk *walk, pid_t tid)
{
	const char *time, *switches, *migrations;
	char text[2560], *fraction;

	if (walk->with_children &&
	    host_text(text, sizeof(text), "/proc/%d/task/%d/children", walk->pid, tid) > 0)
		walk->has_children = true;
	if (!(walk->wanted & ~USAGE_ALL_FAULTS))
		return;
	host_text(text, sizeof(text), "/proc/%d/task/%d/sched", walk->pid, tid);
	time = host_field(text, "se.sum_exec_runtime");
	switches = host_field(text, "nr_switches");
	migrations = host_field(text, "se.nr_migrations");
	if (!time || !switches || !migrations)
		return;
	/* Milliseconds, with six decimals. */
	walk->time_ns += strtoull(time, &fraction, 10) * 1000000;
	walk->time_ns += strtoull(fraction + 1, NULL, 10);
	walk->switches += strtoull(switches, NULL, 10);
	walk->migrations += strtoull(migrations, NULL, 10);
	walk->readable = true;
}

static int visit_thread(const char *name, void *walk)
{
	add_thread(walk, (pid_t)strtol(name, NULL, 10));
	return 0;
}

static void read_thread(pid_t tid, unsigned wanted, struct usage *usage)
{
	struct thread_walk walk = { .pid = tid, .wanted = wanted };

	add_thread(&walk, tid);
	if (!walk.readable)
		return;
	set_item(usage, USAGE_TIME, walk.time_ns);
	set_item(usage, USAGE_SWITCHES, walk.switches);
	set_item(usage, USAGE_MIGRATIONS, walk.migrations);
}

/* The process's clock less its living threads' is the time of those that have ended. */
static void read_threads(pid_t pid, unsigned wanted, bool with_children, struct usage *usage)
{
	struct thread_walk walk = { .pid = pid, .wanted = wanted, .with_children = with_children };
	uint64_t before = process_time(pid);
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	host_directory_visit(path, visit_thread, &walk);
	usage->lacking = walk.has_children ? ~0U : 0;
	if (!walk.readable)
		return;
	usage->ended_ns_low = (int64_t)(before - walk.time_ns);
	usage->ended_ns_high = (int64_t)(process_time(pid) - walk.time_ns);
	usage->forgetful = USAGE_BY_THREAD;
	set_item(usage, USAGE_SWITCHES, walk.switches);
	set_item(usage, USAGE_MIGRATIONS, walk.migrations);
}

static void read_own(const struct usage_subject *subject, unsigned wanted, struct usage *usage)
{
	bool thread = subject->reach == USAGE_OWN_THREAD;
	struct rusage rusage;

	if (wanted & USAGE_BIT(USAGE_MIGRATIONS)) {
		if (thread)
			read_thread(gettid(), wanted, usage);
		else
			read_threads(getpid(), wanted, false, usage);
		usage->forgetful &= USAGE_BIT(USAGE_MIGRATIONS);
	}
	if (wanted & (USAGE_ALL_FAULTS | USAGE_BY_MODE | USAGE_BIT(USAGE_SWITCHES)) &&
	    getrusage(thread ? RUSAGE_THREAD : RUSAGE_SELF, &rusage) == 0)
		usage_from_rusage(&rusage, usage);
	if (wanted & USAGE_BIT(USAGE_TIME))
		set_item(
			usage, USAGE_TIME,
			host_clock_ns(thread ? CLOCK_THREAD_CPUTIME_ID : CLOCK_PROCESS_CPUTIME_ID));
}

/* These are in whole clock ticks, so they serve only until a command has been waited for. */
static void set_mode_times(struct usage *usage, const struct task_status *status)
{
	uint64_t tick_ns = NS_PER_SECOND / sysconf(_SC_CLK_TCK);

	set_item(usage, USAGE_USER_TIME,
		 (status->own_ticks + status->child_ticks - status->system_ticks) * tick_ns);
	set_item(usage, USAGE_SYSTEM_TIME, status->system_ticks * tick_ns);
}

static void read_other(const struct usage_subject *subject, unsigned wanted, struct usage *usage)
{
	bool thread = subject->reach == USAGE_THREAD,
	     with_children = subject->reach == USAGE_WITH_CHILDREN;
	uint64_t time_ns = 0;
	struct task_status status;

	if (thread)
		read_thread(subject->pid, wanted, usage);
	else if (with_children || (wanted & USAGE_BY_THREAD))
		read_threads(subject->pid, wanted, with_children, usage);
	if (!thread && (wanted & USAGE_BIT(USAGE_TIME)))
		time_ns = process_time(subject->pid);
	/* Last, so that it vouches for all the above being of the right task. */
	if (!host_task_status(subject->pid, thread, &status) ||
	    (subject->birth && status.birth != subject->birth)) {
		usage->known = 0;
		return;
	}
	if (with_children) {
		set_mode_times(usage, &status);
		usage->drops_children = status.ignores_children;
		usage->lacking |= status.ignores_children ? ~0U : 0;
		usage->ended_children = status.child_minor_faults;
		status.minor_faults += status.child_minor_faults;
		status.major_faults += status.child_major_faults;
		time_ns +=
			time_ns ? status.child_ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK)) : 0;
	}
	if (time_ns)
		set_item(usage, USAGE_TIME, time_ns);
	set_faults(usage, status.minor_faults, status.major_faults);
}

void usage_read(const struct usage_subject *subject, unsigned wanted, struct usage *usage)
{
	*usage = (struct usage){ 0 };
	if (subject->reach == USAGE_OWN_THREAD || subject->reach == USAGE_OWN_PROCESS)
		read_own(subject, wanted, usage);
	else
		read_other(subject, wanted, usage);
}

bool usage_available(enum usage_item item, enum usage_reach reach)
{
	bool has_rusage = reach != USAGE_THREAD && reach != USAGE_PROCESS;
	char text[8];

	if (item == USAGE_MIGRATIONS || (item == USAGE_SWITCHES && !has_rusage) ||
	    (item == USAGE_TIME && reach == USAGE_THREAD))
		return host_text(text, sizeof(text), "/proc/self/sched") > 0;
	return item != USAGE_NONE;
}

unsigned usage_doubts(const struct usage *before, const struct usage *after)
{
	unsigned doubts = ~(before->known & after->known) | before->lacking | after->lacking;

	if (after->ended_ns_low > before->ended_ns_high ||
	    after->ended_children != before->ended_children)
		doubts |= after->forgetful;
	return doubts;
}
