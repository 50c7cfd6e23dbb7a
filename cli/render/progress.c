#include "render/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "render/text.h"

#define FIRST_DELAY_MS 500
#define REDRAW_MS 100
#define NOTE_MS 2000
#define ERASE_LINE "\r\033[K"
/* It is ignored by default, so a command inherits the same behaviour with or without a handler. */
#define TIMER_SIGNAL SIGURG

static char line[80];
static volatile sig_atomic_t visible;
static int terminal = STDERR_FILENO; /* a copy of it while commands are muted */
static unsigned muted_depth;
static timer_t timer;
static bool timer_set;
static struct sigaction old_action;

static bool on_terminal(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = isatty(STDERR_FILENO) && !text_terminal_is_dumb();
	return answer;
}

static long long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

static void draw(int unused_signal)
{
	int saved_errno = errno;

	visible = write(terminal, line, strlen(line)) > 0;
	errno = saved_errno;
}

static void cancel_timer(void)
{
	if (!timer_set)
		return;
	timer_delete(timer);
	sigaction(TIMER_SIGNAL, &old_action, NULL);
	timer_set = false;
}

/* The time may have passed already. */
static void draw_at(long long ms)
{
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = TIMER_SIGNAL };
	struct sigaction action = { .sa_handler = draw, .sa_flags = SA_RESTART };
	struct itimerspec when = { .it_value = { ms / 1000, ms % 1000 * 1000000 } };

	cancel_timer();
	if (!on_terminal() || timer_create(CLOCK_MONOTONIC, &event, &timer) < 0)
		return;
	sigaction(TIMER_SIGNAL, &action, &old_action);
	timer_settime(timer, TIMER_ABSTIME, &when, NULL);
	timer_set = true;
}

/* Return: whether it is time to draw: after a delay, and then every @period_ms. */
static bool is_due(int period_ms)
{
	static long long next_ms;

	if (!on_terminal())
		return false;
	next_ms = next_ms ?: now_ms() + FIRST_DELAY_MS;
	if (now_ms() < next_ms)
		return false;
	next_ms = now_ms() + period_ms;
	return true;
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
	if (muted_depth)
		return;
	progress_erase();
	snprintf(line, sizeof(line), ERASE_LINE "%s...", what);
	draw_at(now_ms() + FIRST_DELAY_MS);
}

void progress_erase(void)
{
	cancel_timer();
	if (visible)
		visible = write(terminal, ERASE_LINE, strlen(ERASE_LINE)) < 0;
}

void progress_before_command(void)
{
	if (!muted_depth)
		progress_erase();
}

void progress_begin_muted(const char *format, ...)
{
	static long long due_ms; /* the same for all: many short commands are slow together */
	char what[sizeof(line) - sizeof(ERASE_LINE "...")];
	va_list arguments;

	if (!on_terminal())
		return;
	if (muted_depth++ == 0) {
		progress_erase();
		terminal = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		va_start(arguments, format);
		vsnprintf(what, sizeof(what), format, arguments);
		va_end(arguments);
		snprintf(line, sizeof(line), ERASE_LINE "%s...", what);
	}
	due_ms = due_ms ?: now_ms() + FIRST_DELAY_MS;
	draw_at(due_ms);
}

void progress_end_muted(void)
{
	if (!on_terminal() || --muted_depth)
		return;
	progress_erase();
	close(terminal);
	terminal = STDERR_FILENO;
}

void progress_announce(const char *format, ...)
{
	va_list arguments;

	if (!on_terminal())
		return;
	progress_erase();
	fputs("steadycount: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
}

void progress_note(const char *what, size_t done, size_t total)
{
	if (is_due(NOTE_MS))
		progress_announce("%s: %s of %s", what, text_count(done).text,
				  text_count(total).text);
}
