#include "perf/access.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/error.h"

#define UNKNOWN_FLAG (1UL << 30)
#define CAP_SYS_ADMIN_BIT (1ULL << 21)
#define CAP_PERFMON_BIT (1ULL << 38)

static int open_and_close(const struct place *place, bool kernel, unsigned long flags)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = true,
		.inherit = place->threads,
		.exclude_kernel = !kernel,
		.exclude_hv = !kernel,
	};
	int fd;

	if (place->threads && !place->children)
		attr_inherit_threads_only(&attr);
	fd = host_perf_open(&attr, place->pid, place->cpu, -1, flags);
	if (fd < 0)
		return fd;
	host_perf_close(fd);
	return 0;
}

int access_try(const struct place *place, bool kernel)
{
	return open_and_close(place, kernel, place->cgroup ? PERF_FLAG_PID_CGROUP : 0);
}

static uint64_t status_field(const char *key)
{
	char status[4096];
	const char *value;

	host_text(status, sizeof(status), "/proc/self/status");
	value = host_field(status, key);
	return value ? strtoull(value, NULL, 16) : 0;
}

static long paranoid_level(void)
{
	return host_number(2, "/proc/sys/kernel/perf_event_paranoid");
}

static int explain_paranoid(const char *what, int needed, struct steady_error *why)
{
	error_set(why, EACCES, "paranoid", "kernel.perf_event_paranoid is %ld, which forbids %s",
		  paranoid_level(), what);
	/* Debian's and Ubuntu's levels above 2 yield only to CAP_SYS_ADMIN. */
	error_set_remedy(why, "run `sudo sysctl kernel.perf_event_paranoid=%d`%s", needed,
			 paranoid_level() > 2 ? "" : ", or grant CAP_PERFMON");
	return -EACCES;
}

/* Even a user-mode software event on this thread was refused. */
static int explain_total_refusal(int result, struct steady_error *why)
{
	const struct place self = { .cpu = -1 };

	if (result == -EACCES && paranoid_level() > 2 &&
	    !(status_field("CapEff") & CAP_SYS_ADMIN_BIT))
		return explain_paranoid("every perf event without CAP_SYS_ADMIN", 2, why);
	/* The kernel calls an unknown flag invalid before all else; a filter comes sooner. */
	if (status_field("Seccomp") && open_and_close(&self, false, UNKNOWN_FLAG) == result) {
		error_set(why, -result, "seccomp",
			  "a seccomp filter, such as a container's, refuses perf_event_open (%s)",
			  strerror(-result));
		error_set_remedy(
			why,
			"allow the call in the filter, as with `docker run --cap-add PERFMON`");
	} else if (result == -EACCES || result == -EPERM) {
		error_set(why, -result, "denied",
			  "perf_event_open is refused (%s) at kernel.perf_event_paranoid=%ld, by a "
			  "security module or for want of a capability outside this namespace",
			  strerror(-result), paranoid_level());
		error_set_remedy(why,
				 "look for the denial with `sudo journalctl -k -g perf_event`");
	} else {
		error_set(why, -result, "no-perf", "this kernel or sandbox has no perf events (%s)",
			  strerror(-result));
		error_set_remedy(why, "use a kernel built with CONFIG_PERF_EVENTS, outside gVisor");
	}
	return result;
}

static int explain_permission(int result, const struct place *place, bool kernel,
			      struct steady_error *why)
{
	const struct place self = { .cpu = -1 };
	bool whole_cpu = place->cgroup || place->pid < 0;

	if (whole_cpu && paranoid_level() > 0)
		return explain_paranoid("counting everything on a CPU", 0, why);
	if (kernel && paranoid_level() > 1 && access_try(&self, true))
		return explain_paranoid("counting in kernel mode", 1, why);
	if (whole_cpu || !place->pid || (status_field("CapEff") & CAP_PERFMON_BIT))
		error_set(why, -result, "denied", "a security module refuses this perf event");
	else
		error_set(why, -result, "denied",
			  "task %d belongs to another user, or runs a privileged program",
			  place->pid);
	error_set_remedy(why, "run as the target's owner, or as root");
	return result;
}

int access_explain(int result, const struct place *place, bool kernel, struct steady_error *why)
{
	const struct place self = { .cpu = -1 };
	int basic;

	if (result == -EMFILE || result == -ENFILE)
		return access_explain_descriptors(1, why);
	if (result == -ENOMEM)
		return error_no_memory(why);
	basic = access_try(&self, false);
	if (basic)
		return explain_total_refusal(basic, why);
	if (result == -EACCES || result == -EPERM)
		return explain_permission(result, place, kernel, why);
	if (result == -ESRCH) {
		error_set(why, ESRCH, "target-ended", "the target ended before it was counted");
		error_set_remedy(why, "attach while it is running");
	} else if (result == -ENOENT && place->cgroup && access_try(place, false)) {
		/* Version 2 adds it to its cgroups only once some controller has been enabled. */
		error_set(why, ENOENT, "cgroup-controller",
			  "this cgroup does not have the perf_event controller");
		error_set_remedy(why,
				 "with cgroup v1, name one under /sys/fs/cgroup/perf_event; with "
				 "v2, run `echo +pids | sudo tee "
				 "/sys/fs/cgroup/cgroup.subtree_control`");
	} else if (result == -EINVAL && place->threads && access_try(place, false)) {
		error_set(why, EINVAL, "old-kernel",
			  "this kernel cannot follow a task's threads without its children");
		error_set_remedy(why, "use Linux 5.13 or later, or count a command");
	} else {
		error_set(why, -result, "open-failed", "perf_event_open failed: %s",
			  strerror(-result));
		error_set_remedy(why, "run `steadycount doctor`");
	}
	return result;
}

int access_explain_any_thread(struct steady_error *why)
{
	return explain_paranoid("an event that counts both threads of a core (any=1)", 0, why);
}

int access_explain_no_pmu(struct steady_error *why)
{
	char name[HOST_HYPERVISOR_SIZE];

	if (*host_hypervisor(name))
		error_set(why, ENOENT, "no-pmu",
			  "this virtual machine (%s) is given no hardware counters", name);
	else
		error_set(why, ENOENT, "no-pmu", "the kernel found no hardware counters");
	error_set_remedy(why,
			 "use a machine with a PMU (in a VM, turn on its virtual PMU), or count "
			 "without one: `steadycount stat -e instructions,model-cycles -- ls`");
	return -ENOENT;
}

int access_explain_descriptors(size_t needed, struct steady_error *why)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	error_set(why, EMFILE, "fd-limit",
		  "the counters need %zu free descriptor%s, and this process's limit is %llu "
		  "(hard limit %llu)",
		  needed, needed == 1 ? "" : "s", (unsigned long long)limit.rlim_cur,
		  (unsigned long long)limit.rlim_max);
	error_set_remedy(why, "run `ulimit -n %llu`", (unsigned long long)limit.rlim_cur + needed);
	return -EMFILE;
}

int access_explain_locked_memory(struct steady_error *why)
{
	long budget_kib = host_number(0, "/proc/sys/kernel/perf_event_mlock_kb");
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_MEMLOCK, &limit);
	error_set(why, EPERM, "locked-memory",
		  "an event's page cannot be mapped, so reads take a system call: this user has "
		  "spent perf_event_mlock_kb=%ld for each CPU, and ulimit -l is %lld KiB",
		  budget_kib, (long long)limit.rlim_cur / 1024);
	error_set_remedy(why, "run `sudo sysctl kernel.perf_event_mlock_kb=%ld`",
			 budget_kib + 2048);
	return -EPERM;
}
