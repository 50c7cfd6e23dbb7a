/* Resources that counting can find wanting. */
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/error.h"
#include "tools/doctor/findings.h"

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

/* That no event can be opened is another finding. */
int check_locked_memory(struct steady_error *why)
{
	return steady_diagnose(STEADY_CAN_MAP_EVENTS, why) &&
	       strcmp(why->cause, "locked-memory") == 0;
}

/* That there is no translator at all is another finding. */
int check_translated_commands(struct steady_error *why)
{
	if (steady_diagnose(STEADY_CAN_TRANSLATE, NULL))
		return 0;
	return steady_diagnose(STEADY_CAN_TRANSLATE_COMMANDS, why);
}
