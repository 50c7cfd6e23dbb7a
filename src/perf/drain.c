#include "perf/drain.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"

#define BUSY_PERIOD_MS 5

struct drain {
	pthread_t thread;
	pthread_mutex_t lock;
	bool (*read_logs)(void *);
	void *context;
	size_t count;
	struct pollfd fds[]; /* the first tells the thread to stop */
};

bool drain_now(struct drain *drain)
{
	bool any;

	pthread_mutex_lock(&drain->lock);
	any = drain->read_logs(drain->context);
	pthread_mutex_unlock(&drain->lock);
	return any;
}

/* An event hangs up once all of its tasks have ended. Return: whether any is left. */
static bool drop_ended(struct drain *drain)
{
	bool left = false;

	for (size_t i = 1; i < drain->count; i++) {
		if (drain->fds[i].revents & ~POLLIN)
			drain->fds[i].fd = -1;
		left |= drain->fds[i].fd >= 0;
	}
	return left;
}

/* Each task that ends wakes whoever waits on a log. So while they are busy, a timer is cheaper. */
static void *run(void *argument)
{
	struct drain *drain = argument;
	bool busy = false;

	do {
		poll(drain->fds, busy ? 1 : drain->count, busy ? BUSY_PERIOD_MS : -1);
		busy = drain_now(drain);
	} while (!drain->fds[0].revents && drop_ended(drain));
	return NULL;
}

struct drain *drain_start(const int *fds, size_t count, bool (*read_logs)(void *), void *context)
{
	struct drain *drain = malloc(sizeof(*drain) + (count + 1) * sizeof(struct pollfd));

	if (!drain)
		return NULL;
	*drain = (struct drain){ .lock = PTHREAD_MUTEX_INITIALIZER,
				 .read_logs = read_logs,
				 .context = context,
				 .count = count + 1 };
	for (size_t i = 0; i <= count; i++)
		drain->fds[i] = (struct pollfd){ .fd = i ? fds[i - 1] : eventfd(0, EFD_CLOEXEC),
						 .events = POLLIN };
	if (drain->fds[0].fd >= 0 && thread_start_quiet(&drain->thread, run, drain))
		return drain;
	drain_disown(drain);
	return NULL;
}

void drain_stop(struct drain *drain)
{
	if (!drain)
		return;
	eventfd_write(drain->fds[0].fd, 1);
	thread_await(drain->thread);
	drain_disown(drain);
}

void drain_disown(struct drain *drain)
{
	if (drain && drain->fds[0].fd >= 0)
		close(drain->fds[0].fd);
	free(drain);
}
