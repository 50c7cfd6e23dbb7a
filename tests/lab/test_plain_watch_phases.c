/* More events than counters, on a process that works in phases, read a thousand times. */
#include <signal.h>
#include <stdio.h>
#include <steadycount/watch.h>
#include <sys/wait.h>

#include "hardware/naive.h"

#define READS 1000
/* A divisor of the tick: a rotation that always found the reader running would do nothing. */
#define INTERVAL_NS 500000
#define COPIES 12 /* on 6 counters */
#define TWELVE_EVENTS                                                                   \
	"instructions,instructions:k,instructions:uk,instructions:ukh,instructions:uh," \
	"instructions:kh,cycles,cycles:k,cycles:uk,cycles:ukh,cycles:uh,cycles:kh"

static int worker;

/* Spells of about 3 ms in user mode and in kernel mode. */
static int start_worker(void **state)
{
	worker = fork();
	while (!worker) {
		work_spin(1500000);
		for (int i = 0; i < 17000; i++)
			getppid();
	}
	return worker < 0;
}

static int stop_worker(void **state)
{
	kill(worker, SIGKILL);
	return waitpid(worker, NULL, 0) != worker;
}

static void test_naive_totals_often_fall(void **state)
{
	uint64_t last[COPIES] = { 0 };
	int fds[COPIES], falls = 0;

	for (int i = 0; i < COPIES; i++)
		fds[i] = naive_open(NAIVE_INSTRUCTIONS, worker, -1, -1);
	for (int read = 0; read < READS; read++) {
		usleep(INTERVAL_NS / 1000);
		for (int i = 0; i < COPIES; i++) {
			uint64_t total = naive_scale(naive_read(fds[i]));

			falls += total < last[i];
			last[i] = total;
		}
	}
	close_all(fds, COPIES);
	printf("# naive totals fell in %d of %d reads\n", falls, READS * COPIES);
	assert_in_range(falls, READS * COPIES / 10, READS * COPIES);
}

static void test_watched_totals_never_fall(void **state)
{
	struct steady_watch *watch = steady_watch_open(
		TWELVE_EVENTS, OPTIONS(.scope = STEADY_SCOPE_PROCESS, .pid = worker), INTERVAL_NS,
		NULL);
	const struct steady_interval *interval = NULL;
	uint64_t last[COPIES] = { 0 };
	int absent = 0;

	assert_int_equal(steady_watch_start(watch, NULL), 0);
	for (int read = 0; read < READS; read++) {
		assert_int_equal(steady_watch_next(watch, &interval, NULL), 1);
		for (int i = 0; i < COPIES; i++) {
			const struct steady_reading *delta = &interval->deltas[i];

			assert_in_range(interval->totals[i].value, last[i], UINT64_MAX);
			last[i] = interval->totals[i].value;
			absent += delta->status == STEADY_MISSING;
			/* The lab runs one instruction in each nanosecond. */
			if (steady_watch_rate(interval, delta) > 2e9)
				fail_msg("%.0f instructions in %.0f ns, at a coverage of %f",
					 (double)delta->value, (double)interval->duration_ns,
					 delta->coverage);
		}
	}
	assert_in_range(absent, READS * COPIES / 10, READS * COPIES * 3 / 4);
	for (int i = 0; i < COPIES; i++)
		assert_int_equal(interval->totals[i].status, STEADY_ESTIMATED);
	/* The user and kernel counts of the worker add up to its count in both modes. */
	assert_in_range(last[0] + last[1], last[2] * 3 / 4, last[2] * 5 / 4);
	steady_watch_close(watch);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_totals_often_fall),
		cmocka_unit_test(test_watched_totals_never_fall),
	};

	return cmocka_run_group_tests(tests, start_worker, stop_worker);
}
