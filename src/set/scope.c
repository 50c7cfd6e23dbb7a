#include "set/scope.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/options.h"
#include "translator/translator.h"

#define REPEATS_MAX 100000
#define LIST_TEXT_SIZE 128

static int refuse(struct steady_error *error, const char *message)
{
	return error_set(error, EINVAL, "bad-options", "%s", message);
}

static int check_options(const struct scope *scope, struct steady_error *error)
{
	const struct steady_options *options = &scope->options;
	bool command = options->scope == STEADY_SCOPE_COMMAND;

	if ((unsigned)options->source > STEADY_SOURCE_TRANSLATOR ||
	    (unsigned)options->scope > STEADY_SCOPE_CGROUP)
		return refuse(error, "the source or the scope is not one that exists");
	if (options->pid < 0 || (options->pid && options->scope > STEADY_SCOPE_PROCESS))
		return refuse(error, "a pid must be positive, and goes with a thread or a process");
	if (!options->cgroup != (options->scope != STEADY_SCOPE_CGROUP))
		return refuse(error, "a cgroup and the cgroup scope go together");
	if (options->repeats > REPEATS_MAX)
		return error_set(error, EINVAL, "bad-options", "at most %d repeats are allowed",
				 REPEATS_MAX);
	if (options->pin && !command && !scope->calling_thread)
		return refuse(error, "only the calling thread or a command can be pinned");
	if (options->threads && !scope->calling_thread)
		return refuse(error, "the threads option goes with the calling thread's scope");
	if (options->children && (options->scope != STEADY_SCOPE_PROCESS || !options->pid))
		return refuse(error, "the children option goes with another process's scope");
	if ((options->stable || options->seeded) && !command)
		return refuse(error, "stable conditions and seeds are for commands");
	if ((options->real_timing || options->disturbance) && !options->stable)
		return refuse(error, "real timing and disturbances go with stable conditions");
	if (scope->must_translate && options->source != STEADY_SOURCE_AUTO &&
	    options->source != STEADY_SOURCE_TRANSLATOR)
		return refuse(error, "profiles, stable conditions and seeds need the translator");
	if ((scope->must_translate || options->source == STEADY_SOURCE_TRANSLATOR) &&
	    !scope->can_translate)
		return refuse(error, "the translator counts only the calling thread or a whole "
				     "command, on every CPU and with no delay");
	return 0;
}

static int parse_cpus(const char *text, struct cpus *cpus, struct steady_error *error)
{
	char offline_text[LIST_TEXT_SIZE], online_text[LIST_TEXT_SIZE];
	struct cpus online, offline;
	int result = cpus_parse(text, cpus, error);

	if (result)
		return result;
	if (!cpus_count(cpus))
		return error_set(error, EINVAL, "bad-cpu-list", "the list of CPUs is empty");
	target_online_cpus(&online);
	offline = *cpus;
	cpus_subtract(&offline, &online);
	if (!cpus_count(&offline))
		return 0;
	error_set(error, EINVAL, "bad-cpu-list", "CPU %s is offline, or does not exist",
		  cpus_format(&offline, offline_text, sizeof(offline_text)));
	error_set_remedy(error, "choose from %s",
			 cpus_format(&online, online_text, sizeof(online_text)));
	return -EINVAL;
}

/* Only trying shows what a cpuset allows. */
static int check_pin(const struct cpus *pin, struct steady_error *error)
{
	char text[LIST_TEXT_SIZE];
	struct cpus before = { 0 }, outside;

	host_affinity_get(&before);
	outside = *pin;
	cpus_subtract(&outside, &before);
	if (!cpus_count(&outside))
		return 0;
	if (host_affinity_set(pin))
		return error_set(error, EINVAL, "bad-cpu-list",
				 "CPU %s is outside this process's cpuset",
				 cpus_format(pin, text, sizeof(text)));
	host_affinity_set(&before);
	return 0;
}

/* Return: a descriptor, or a negative errno value, which is -EMEDIUMTYPE for any other folder. */
static int open_if_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd < 0)
		return -errno;
	if (!fstatfs(fd, &system) &&
	    (system.f_type == CGROUP2_SUPER_MAGIC || system.f_type == CGROUP_SUPER_MAGIC))
		return fd;
	close(fd);
	return -EMEDIUMTYPE;
}

static int open_cgroup(struct scope *scope, struct steady_error *error)
{
	const char *name = scope->options.cgroup;
	int as_given = name[0] == '/' ? open_if_cgroup(name) : -ENOENT, fd = as_given;
	char path[PATH_MAX];

	/* /proc/PID/cgroup spells a name under the mount with a leading slash. */
	snprintf(path, sizeof(path), "/sys/fs/cgroup/%s", name);
	if (fd < 0)
		fd = open_if_cgroup(path);
	if (fd == -ENOENT)
		fd = as_given;
	if (fd < 0) {
		error_set(error, EINVAL, "bad-cgroup", "cannot open the cgroup %s: %s", name,
			  fd == -EMEDIUMTYPE ? "that folder is not a cgroup" : strerror(-fd));
		error_set_remedy(error, "name a cgroup's folder under /sys/fs/cgroup");
		return -EINVAL;
	}
	scope->target.place = (struct place){ .pid = fd, .cpu = -1, .cgroup = true };
	return 0;
}

void scope_follow(struct scope *scope, pid_t pid)
{
	if (scope->pidfd >= 0)
		close(scope->pidfd);
	scope->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
	scope->subject.pid = pid;
}

static int find_task(struct scope *scope, struct steady_error *error)
{
	bool process = scope->options.scope == STEADY_SCOPE_PROCESS;
	pid_t pid = scope->options.pid, owner;
	struct task_status status;
	const char *field;
	char text[512];

	host_text(text, sizeof(text), "/proc/%d/status", pid);
	field = host_field(text, "Tgid");
	if (!field || !host_task_status(pid, !process, &status))
		return error_set(error, ESRCH, "bad-pid", "there is no %s %d",
				 process ? "process" : "thread", pid);
	owner = (pid_t)strtol(field, NULL, 10);
	if (process && owner != pid) {
		error_set(error, EINVAL, "bad-pid", "%d is a thread of process %d", pid, owner);
		error_set_remedy(error, "count that process, or this one thread");
		return -EINVAL;
	}
	scope->subject =
		(struct usage_subject){ process ? USAGE_PROCESS : USAGE_THREAD, pid, status.birth };
	if (process)
		scope_follow(scope, pid);
	return 0;
}

static int aim(struct scope *scope, struct steady_error *error)
{
	const struct steady_options *options = &scope->options;
	struct target *target = &scope->target;

	target->place.pid = options->pid;
	target->by_cpu = options->per_cpu;
	target->take_turns = options->max_counters;
	target->may_raise_limit = options->dedicated;
	switch (options->scope) {
	case STEADY_SCOPE_THREAD:
		target->place.threads = options->threads;
		return options->pid ? find_task(scope, error) : 0;
	case STEADY_SCOPE_PROCESS:
		target->process = target->place.threads = true;
		target->place.children = options->children;
		scope->subject.reach = USAGE_OWN_PROCESS;
		target->place.pid = options->pid ? options->pid : getpid();
		return options->pid ? find_task(scope, error) : 0;
	case STEADY_SCOPE_COMMAND:
		target->place.threads = target->place.children = true;
		target->place.on_exec = !options->delay_ms;
		scope->subject.reach = USAGE_WITH_CHILDREN;
		return 0;
	case STEADY_SCOPE_WHOLE_CPU:
		target->place.pid = -1;
		return 0;
	default:
		return open_cgroup(scope, error);
	}
}

static void write_cpus(FILE *text, const char *lead, const struct cpus *cpus)
{
	char list[LIST_TEXT_SIZE];

	fprintf(text, "%s CPU%s %s", lead, cpus_count(cpus) > 1 ? "s" : "",
		cpus_format(cpus, list, sizeof(list)));
}

static int describe(struct scope *scope, struct steady_error *error)
{
	const struct steady_options *options = &scope->options;
	bool wide = options->scope >= STEADY_SCOPE_WHOLE_CPU;
	size_t size;
	FILE *text = open_memstream(&scope->text, &size);

	if (!text)
		return error_no_memory(error);
	if (scope->calling_thread)
		fprintf(text, "the calling thread%s",
			options->threads ? " and the threads that it starts" : "");
	else if (options->scope == STEADY_SCOPE_THREAD)
		fprintf(text, "thread %d", options->pid);
	else if (options->scope == STEADY_SCOPE_PROCESS && options->pid)
		fprintf(text, "process %d and its threads%s", options->pid,
			options->children ? ", with any new children" : "");
	else if (options->scope == STEADY_SCOPE_PROCESS)
		fputs("this process and its threads", text);
	else if (options->scope == STEADY_SCOPE_COMMAND)
		fputs("the command, its threads and its children", text);
	else
		fprintf(text, "everything%s%s", options->cgroup ? " in cgroup " : "",
			options->cgroup ? options->cgroup : "");
	if (options->cpus)
		write_cpus(text, wide ? " on" : ", while on", &scope->cpus);
	else if (wide)
		fputs(" on all CPUs", text);
	if (scope->pinned)
		write_cpus(text, ", pinned to", &scope->pin);
	if (options->delay_ms && !scope->calling_thread)
		fprintf(text, ", after a delay of %u ms", options->delay_ms);
	return fclose(text) ? error_no_memory(error) : 0;
}

int scope_open(struct scope *scope, const struct steady_options *given, struct steady_error *error)
{
	struct steady_options *options = &scope->options;
	int result;

	*scope = (struct scope){ .pidfd = -1, .target.place.cpu = -1 };
	result = options_copy(options, offsetof(struct steady_options, reserved), given,
			      "steady_options", error);
	options->repeats += !options->repeats;
	scope->calling_thread = options->scope == STEADY_SCOPE_THREAD && !options->pid;
	scope->can_translate =
		!options->cpus && (scope->calling_thread ||
				   (options->scope == STEADY_SCOPE_COMMAND && !options->delay_ms));
	scope->must_translate =
		options->profile || options->stacks || options->stable || options->seeded;
	scope->under_translator =
		!options->pid && options->scope <= STEADY_SCOPE_COMMAND && translator_is_outer();
	scope->pinned = options->pin;
	scope->target.cpus = options->cpus ? &scope->cpus : NULL;
	if (!result)
		result = check_options(scope, error);
	if (!result && options->cpus)
		result = parse_cpus(options->cpus, &scope->cpus, error);
	if (!result && options->pin)
		result = parse_cpus(options->pin, &scope->pin, error);
	if (!result && options->pin)
		result = check_pin(&scope->pin, error);
	if (!result)
		result = aim(scope, error);
	if (!result)
		result = describe(scope, error);
	options->cpus = options->pin = options->cgroup = NULL;
	return result;
}

void scope_close(struct scope *scope)
{
	if (scope->pidfd >= 0)
		close(scope->pidfd);
	if (scope->target.place.cgroup)
		close(scope->target.place.pid);
	free(scope->text);
}

bool scope_target_ended(const struct scope *scope)
{
	const struct usage_subject *subject = &scope->subject;
	bool thread = subject->reach == USAGE_THREAD;
	struct task_status status;

	if (scope->pidfd >= 0)
		return poll(&(struct pollfd){ .fd = scope->pidfd, .events = POLLIN }, 1, 0) > 0;
	/* The descriptor stays with the removed cgroup, even if another takes its name. */
	if (scope->target.place.cgroup)
		return faccessat(scope->target.place.pid, "cgroup.procs", F_OK, 0) &&
		       errno == ENOENT;
	if (!subject->pid)
		return false;
	return !host_task_status(subject->pid, thread, &status) ||
	       (subject->birth && status.birth != subject->birth) ||
	       (strchr("ZX", status.state) && (thread || status.threads == 1));
}

void scope_delay(const struct scope *scope)
{
	struct pollfd target = { .fd = scope->pidfd, .events = POLLIN };
	unsigned delay_ms = scope->options.delay_ms;
	struct timespec left = { delay_ms / 1000, delay_ms % 1000 * 1000000L };

	/* Unlike its wrapper, the system call leaves the time that remains. */
	while (syscall(SYS_ppoll, &target, 1, &left, NULL, 0) < 0 && errno == EINTR)
		continue;
}
