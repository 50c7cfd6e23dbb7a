#include "tools/cores/workers.h"

#include "base/duration.h"
#include "base/error.h"
#include "host/host.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The parent wakes seldom, as it may take a CPU from a child. */
#define POLL_MS 100
#define POLL_WITHOUT_PIDFD_MS 20

struct child {
	pid_t pid; /* 0 once it has ended */
	unsigned heartbeat;
	uint64_t heartbeat_ns;
};

static int visit_error(const struct visit *visit, struct steady_error *error)
{
	if (visit->status < 0 && error)
		*error = visit->error;
	return visit->status;
}

static int cannot_start(int code, const struct visit *visit, struct steady_error *error)
{
	visit->barrier->abandoned = true;
	return error_set(error, code, "no-resources", "cannot start a worker for CPU %d: %s",
			 visit->cpu, strerror(code));
}

static void *thread_main(void *visit)
{
	visit_make(visit);
	return NULL;
}

int workers_in_threads(struct visit **visits, size_t count, struct steady_error *error)
{
	pthread_t *threads = calloc(count, sizeof(*threads));
	size_t started = 1;
	int status = 0;

	if (!threads)
		return error_no_memory(error);
	while (started < count && status == 0) {
		int code = pthread_create(&threads[started], NULL, thread_main, visits[started]);

		if (code)
			status = cannot_start(code, visits[started], error);
		else
			started++;
	}
	if (status == 0)
		visit_make(visits[0]);
	for (size_t i = 1; i < started; i++)
		pthread_join(threads[i], NULL);
	for (size_t i = 0; i < count && status == 0; i++)
		status = visit_error(visits[i], error);
	free(threads);
	return status;
}

static _Noreturn void child_main(struct visit *visit, pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() == parent)
		visit_make(visit);
	(void)fflush(NULL);
	_exit(0);
}

static const char *stage_text(const struct visit *visit)
{
	static const char *const texts[] = {
		[STAGE_PREPARING] = "the preparation", [STAGE_SETUP] = "the set-up",
		[STAGE_FIRST_CALL] = "the first call", [STAGE_LATER_CALL] = "a later call",
		[STAGE_DONE] = "the last step",
	};
	unsigned stage = visit->stage;

	return texts[stage <= STAGE_DONE ? stage : STAGE_LATER_CALL];
}

static int explain_end(const struct visit *visit, int how, struct steady_error *error)
{
	if (visit->stage == STAGE_DONE)
		return visit_error(visit, error);
	if (WIFSIGNALED(how))
		error_set(error, ECHILD, "crashed", "%s crashed on CPU %d: signal %d (%s)",
			  stage_text(visit), visit->cpu, WTERMSIG(how), strsignal(WTERMSIG(how)));
	else
		error_set(error, ECHILD, "exited", "%s on CPU %d ended its process, with status %d",
			  stage_text(visit), visit->cpu, WEXITSTATUS(how));
	error_set_remedy(error, "the function must return, and bear being called many times; "
				"prepare what it needs in a set-up function");
	return -ECHILD;
}

static int check_child(struct child *child, const struct visit *visit, uint64_t timeout_ns,
		       struct steady_error *error)
{
	uint64_t now = host_clock_ns(CLOCK_MONOTONIC);
	unsigned heartbeat = visit->heartbeat;
	int how = 0;

	/* If the program reaps or ignores its children, this fails once the child has ended. */
	if (waitpid(child->pid, &how, WNOHANG) != 0) {
		child->pid = 0;
		return explain_end(visit, how, error);
	}
	if (heartbeat != child->heartbeat) {
		child->heartbeat = heartbeat;
		child->heartbeat_ns = now;
	}
	if (now - child->heartbeat_ns <= timeout_ns + visit->job->options.idle_ns)
		return 0;
	error_set(error, ETIMEDOUT, "hung", "%s on CPU %d did not return within %s",
		  stage_text(visit), visit->cpu, duration((double)timeout_ns).text);
	error_set_remedy(error, "if it only needs longer, raise the timeout");
	return -ETIMEDOUT;
}

static int supervise(struct visit **visits, struct child *children, size_t count,
		     uint64_t timeout_ns, struct steady_error *error)
{
	int status = 0;

	for (size_t awaited = 0; awaited < count && status == 0; awaited++) {
		if (!children[awaited].pid)
			continue;

		struct pollfd end = { (int)syscall(SYS_pidfd_open, children[awaited].pid, 0),
				      POLLIN, 0 };

		while (children[awaited].pid && status == 0) {
			poll(&end, 1, end.fd < 0 ? POLL_WITHOUT_PIDFD_MS : POLL_MS);
			for (size_t i = awaited; i < count && status == 0; i++)
				if (children[i].pid)
					status = check_child(&children[i], visits[i], timeout_ns,
							     error);
		}
		if (end.fd >= 0)
			close(end.fd);
	}
	return status;
}

int workers_in_children(struct visit **visits, size_t count, uint64_t timeout_ns,
			struct steady_error *error)
{
	struct child *children = calloc(count, sizeof(*children));
	pid_t parent = getpid();
	int status = 0;

	if (!children)
		return error_no_memory(error);
	/* Each child flushes what the function prints, and must not repeat what was pending. */
	(void)fflush(NULL);
	for (size_t i = 0; i < count && status == 0; i++) {
		pid_t pid = fork();

		if (pid == 0)
			child_main(visits[i], parent);
		if (pid < 0)
			status = cannot_start(errno, visits[i], error);
		else
			children[i] = (struct child){ pid, 0, host_clock_ns(CLOCK_MONOTONIC) };
	}
	if (status == 0)
		status = supervise(visits, children, count, timeout_ns, error);
	for (size_t i = 0; i < count; i++)
		if (children[i].pid && kill(children[i].pid, SIGKILL) == 0)
			TEMP_FAILURE_RETRY(waitpid(children[i].pid, NULL, 0));
	free(children);
	return status;
}
