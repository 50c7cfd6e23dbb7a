#include "render/progress.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "render/text.h"

#define PATIENCE_MS 500
#define REDRAW_MS 100
#define NOTE_MS 5000
#define ERASE_LINE "\r\033[K"

static char line[80];
static volatile sig_atomic_t visible;
static timer_t timer;
static bool timer_set;
static struct sigaction on_alarm;

static bool on_terminal(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = isatty(STDERR_FILENO) && !text_terminal_is_dumb();
	return answer;
}

static void draw(int unused_signal)
{
	visible = write(STDERR_FILENO, line, strlen(line)) > 0;
}

static void cancel_timer(void)
{
	if (!timer_set)
		return;
	timer_delete(timer);
	sigaction(SIGALRM, &on_alarm, NULL);
	timer_set = false;
}

/* Return: whether it is time to draw: after some patience, and then every @period_ms. */
static bool is_due(int period_ms)
{
	static long long next_ms;
	struct timespec now;
	long long now_ms;

	if (!on_terminal())
		return false;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
	if (!next_ms)
		next_ms = now_ms + PATIENCE_MS;
	if (now_ms < next_ms)
		return false;
	next_ms = now_ms + period_ms;
	return true;
}

void progress_note(const char *what, size_t done, size_t total)
{
	if (is_due(NOTE_MS))
		fprintf(stderr, "steadycount: %s: %s of %s\n", what, text_count(done).text,
			text_count(total).text);
}

void progress_show(const char *what, size_t done, size_t total)
{
	if (!is_due(REDRAW_MS))
		return;
	cancel_timer();
	snprintf(line, sizeof(line), ERASE_LINE "%.36s: %.15s%s%.15s", what, text_count(done).text,
		 total ? " of " : "", total ? text_count(total).text : "");
	draw(0);
}

void progress_during(const char *what)
{
	struct sigaction action = { .sa_handler = draw, .sa_flags = SA_RESTART };
	struct itimerspec when = { .it_value.tv_nsec = PATIENCE_MS * 1000000L };

	progress_erase();
	if (!on_terminal() || timer_create(CLOCK_MONOTONIC, NULL, &timer) < 0)
		return;
	snprintf(line, sizeof(line), ERASE_LINE "%s...", what);
	sigaction(SIGALRM, &action, &on_alarm);
	timer_settime(timer, 0, &when, NULL);
	timer_set = true;
}

void progress_erase(void)
{
	cancel_timer();
	if (visible)
		visible = write(STDERR_FILENO, ERASE_LINE, strlen(ERASE_LINE)) < 0;
}
