/* Resources that counting can find wanting. */
#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "perf/access.h"
#include "perf/userpage.h"
#include "tools/doctor/findings.h"
#include "translator/translator.h"

/* An ordinary large job: this many events on each CPU, or on each of this many threads. */
#define JOB_EVENTS 8
#define JOB_THREADS 64
#define SPARE_DESCRIPTORS 64

static long job_counters(void)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	return JOB_EVENTS * (cpus > JOB_THREADS ? cpus : JOB_THREADS);
}

int check_descriptor_limit(struct steady_error *why)
{
	unsigned long need = job_counters() + SPARE_DESCRIPTORS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= need)
		return 0;
	error_set(why, EMFILE, "fd-limit",
		  "a process may open %lu descriptors (hard limit %lu), and %d events on each of "
		  "%ld CPUs or threads need about %lu",
		  (unsigned long)limit.rlim_cur, (unsigned long)limit.rlim_max, JOB_EVENTS,
		  job_counters() / JOB_EVENTS, need);
	if (limit.rlim_max >= need)
		error_set_remedy(why, "raise it in this shell: `ulimit -Sn %lu`",
				 (unsigned long)limit.rlim_max);
	else
		error_set_remedy(
			why, "raise it in this shell: `sudo prlimit --nofile=%lu --pid $$`", need);
	return 1;
}

/* The budget is shared by all of a user's processes, so only a trial shows what is left. */
static bool page_is_refused(void)
{
	struct userpages pages;
	struct copy copy;
	bool refused;

	if (copy_open(&copy, &group_of_time, 0, &(struct place){ .cpu = -1 }))
		return false;
	refused = !userpages_map(&pages, &copy);
	userpages_unmap(&pages);
	copy_close(&copy);
	return refused;
}

int check_locked_memory(struct steady_error *why)
{
	return page_is_refused() ? access_explain_locked_memory(why) : 0;
}

/* A command needs more than a region does: the launcher, and memory to share with it. */
int check_translated_commands(struct steady_error *why)
{
	const struct translator_request request = { .events = 1 };
	struct translator_run *run;
	struct translator_gap gap;

	if (translator_unavailable())
		return 0;
	run = translator_run_open(&request, &gap);
	if (run) {
		translator_run_close(run);
		return 0;
	}
	return error_set_words(why, ENOTSUP, gap.cause, gap.detail, gap.remedy);
}
