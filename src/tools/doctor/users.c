/* Which other processes hold perf descriptors. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "host/host.h"
#include "tools/doctor/findings.h"

#define PERF_LINK "anon_inode:[perf_event]"
#define NAMED_MAX 6
/* A busy server has millions of descriptors, and the answer is due within a second. */
#define SEARCH_NS 400000000

struct user {
	int pid;
	unsigned descriptors;
};

struct user_search {
	uint64_t deadline_ns;
	bool cut_short;
	unsigned hidden, users;
	struct user current;
	struct user named[NAMED_MAX]; /* those with the most descriptors, most first */
};

static int visit_descriptor(const char *name, void *context)
{
	struct user_search *search = context;
	char path[64], link[sizeof(PERF_LINK)];

	snprintf(path, sizeof(path), "/proc/%d/fd/%s", search->current.pid, name);
	if (readlink(path, link, sizeof(link)) == sizeof(link) - 1 &&
	    !memcmp(link, PERF_LINK, sizeof(link) - 1))
		search->current.descriptors++;
	search->cut_short = host_clock_ns(CLOCK_MONOTONIC) > search->deadline_ns;
	return search->cut_short;
}

static void rank(struct user_search *search, struct user user)
{
	search->users++;
	for (int i = 0; i < NAMED_MAX; i++) {
		struct user displaced = search->named[i];

		if (user.descriptors > displaced.descriptors) {
			search->named[i] = user;
			user = displaced;
		}
	}
}

static int visit_process(const char *name, void *context)
{
	struct user_search *search = context;
	char path[64];

	search->current = (struct user){ .pid = (int)strtol(name, NULL, 10) };
	if (search->current.pid <= 0 || search->current.pid == getpid())
		return 0;
	snprintf(path, sizeof(path), "/proc/%d/fd", search->current.pid);
	if (host_directory_visit(path, visit_descriptor, search) == -EACCES)
		search->hidden++;
	if (search->current.descriptors)
		rank(search, search->current);
	return search->cut_short;
}

/* A process chooses its own name, which must not reach a terminal as control codes. */
static void read_name(int pid, char *name, size_t size)
{
	if (host_text(name, size, "/proc/%d/comm", pid) < 0)
		name[0] = '\0';
	for (; *name; name++)
		if (!isascii(*name) || iscntrl(*name))
			*name = '?';
}

int check_perf_users(struct steady_error *why)
{
	struct user_search search = { .deadline_ns = host_clock_ns(CLOCK_MONOTONIC) + SEARCH_NS };
	char list[NAMED_MAX * 56], pids[NAMED_MAX * 12], name[16], hidden[64] = "";
	size_t list_length = 0, pids_length = 0;

	host_directory_visit("/proc", visit_process, &search);
	if (!search.users)
		return 0;
	for (unsigned i = 0; i < NAMED_MAX && i < search.users; i++) {
		const struct user *user = &search.named[i];

		read_name(user->pid, name, sizeof(name));
		list_length += snprintf(list + list_length, sizeof(list) - list_length,
					"%s%s (PID %d) has %u", i ? ", " : "", name, user->pid,
					user->descriptors);
		pids_length += snprintf(pids + pids_length, sizeof(pids) - pids_length, "%s%d",
					i ? "," : "", user->pid);
	}
	if (search.hidden)
		snprintf(hidden, sizeof(hidden), "; only root can look into %u more",
			 search.hidden);
	error_set(why, EBUSY, "perf-users", "%u other %s perf descriptors: %s%s%s", search.users,
		  search.users == 1 ? "process holds" : "processes hold", list, hidden,
		  search.cut_short ? "; the search ran out of time" : "");
	error_set_remedy(why, "if counters are short, see which of them can go: `ps -fp %s`", pids);
	return 1;
}
