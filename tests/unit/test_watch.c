/* A watch on the real kernel: its clock, its ending, and a long run. */
#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <steadycount/watch.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hardware/testing.h"

#define MILLISECOND UINT64_C(1000000)
#define HOUR (3600000 * MILLISECOND)
#define SOAK_INTERVALS 100000
#define SOAK_WARM_UP 1000
#define INTERVALS_PER_THREAD 10

static struct steady_watch *begin(const char *events, const struct steady_options *options,
				  uint64_t interval_ns)
{
	struct steady_watch *watch = steady_watch_open(events, options, interval_ns, NULL);

	assert_non_null(watch);
	assert_int_equal(steady_watch_start(watch, NULL), 0);
	return watch;
}

static const struct steady_interval *next(struct steady_watch *watch)
{
	const struct steady_interval *interval;

	assert_int_equal(steady_watch_next(watch, &interval, NULL), 1);
	return interval;
}

static void test_slow_reader_does_not_move_the_ticks(void **state)
{
	const uint64_t period = 20 * MILLISECOND;
	struct steady_watch *watch = begin("task-clock", NULL, period);
	uint64_t sum = 0, tick = 0, on_time = 0;

	for (int i = 0; i < 30; i++) {
		const struct steady_interval *interval = next(watch);

		sum += interval->duration_ns;
		assert_int_equal(interval->elapsed_ns, sum);
		assert_true(sum / period > tick);
		tick = sum / period;
		on_time += sum % period < period / 4;
		usleep(i == 10 ? 70000 : 5000);
	}
	/* Sleeping for a whole period each time would put only a quarter of them there. */
	assert_in_range(on_time, 12, 30);
	steady_watch_close(watch);
}

static void *finish_soon(void *watch)
{
	usleep(10000);
	steady_watch_finish(watch);
	return NULL;
}

static void test_finish_wakes_the_reader_for_one_last_interval(void **state)
{
	struct steady_watch *watch = begin("task-clock", NULL, HOUR);
	const struct steady_interval *interval;
	pthread_t thread;

	assert_int_equal(pthread_create(&thread, NULL, finish_soon, watch), 0);
	interval = next(watch);
	assert_true(interval->last);
	assert_false(interval->target_ended);
	assert_int_equal(steady_watch_next(watch, &interval, NULL), 0);
	pthread_join(thread, NULL);
	steady_watch_close(watch);
}

static void test_command_ends_the_watch_and_keeps_its_status(void **state)
{
	struct steady_watch *watch = steady_watch_open(
		"page-faults", OPTIONS(.scope = STEADY_SCOPE_COMMAND), HOUR, NULL);
	const struct steady_interval *interval;
	int status;

	assert_int_equal(steady_watch_spawn(watch, (char *[]){ "sh", "-c", "exit 7", NULL }, NULL,
					    NULL, NULL),
			 0);
	interval = next(watch);
	assert_true(interval->last && interval->target_ended);
	assert_int_equal(interval->totals[0].status, STEADY_COUNTED);
	assert_true(interval->totals[0].value > 0);
	assert_int_equal(steady_watch_wait(watch, &status), 0);
	assert_int_equal(WEXITSTATUS(status), 7);
	steady_watch_close(watch);
}

static void test_misuse_is_an_error(void **state)
{
	struct steady_watch *watch = steady_watch_open("task-clock", NULL, HOUR, NULL);
	const struct steady_interval *interval;
	struct steady_error error;

	assert_int_equal(steady_watch_next(watch, &interval, &error), -EINVAL);
	assert_int_equal(steady_watch_wait(watch, NULL), -EINVAL);
	assert_int_equal(steady_watch_start(watch, NULL), 0);
	assert_int_equal(steady_watch_start(watch, &error), -EINVAL);
	steady_watch_close(watch);
	assert_null(steady_watch_open("task-clock", NULL, 0, &error));
	assert_string_equal(error.cause, "bad-options");
	assert_null(steady_watch_open("task-clock", OPTIONS(.rerun = true), HOUR, NULL));
}

static void *take_a_fault(void *unused)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*(volatile char *)page = 1;
	munmap(page, 1);
	return NULL;
}

/* Start and end one thread for each byte that arrives. */
static void churn(int orders)
{
	pthread_t thread;
	char order;

	while (read(orders, &order, 1) == 1 && !pthread_create(&thread, NULL, take_a_fault, NULL))
		pthread_join(thread, NULL);
	_exit(0);
}

struct footprint {
	size_t descriptors, heap, mapped_pages;
};

static struct footprint footprint(void)
{
	struct footprint now = { .heap = mallinfo2().uordblks };
	DIR *descriptors = opendir("/proc/self/fd");
	FILE *sizes = fopen("/proc/self/statm", "r");

	while (readdir(descriptors))
		now.descriptors++;
	assert_int_equal(fscanf(sizes, "%zu", &now.mapped_pages), 1);
	closedir(descriptors);
	fclose(sizes);
	return now;
}

static void test_soak_with_thread_churn_stays_flat(void **state)
{
	const struct steady_interval *interval;
	struct footprint early = { 0 }, late;
	uint64_t before[3] = { 0 };
	int orders[2], pid;

	if (steady_diagnose(STEADY_CAN_OPEN_EVENTS, NULL))
		skip();
	assert_int_equal(pipe(orders), 0);
	pid = fork();
	if (!pid) {
		close(orders[1]);
		churn(orders[0]);
	}
	prctl(PR_SET_TIMERSLACK, 1);

	struct steady_watch *watch =
		begin("page-faults:u,task-clock,context-switches",
		      OPTIONS(.scope = STEADY_SCOPE_PROCESS, .pid = pid), STEADY_WATCH_MIN_NS);

	footprint(); /* whose own first allocations are no growth */
	for (int i = 0; i < SOAK_INTERVALS; i++) {
		if (i % INTERVALS_PER_THREAD == 0)
			assert_int_equal(write(orders[1], "", 1), 1);
		if (i == SOAK_WARM_UP)
			early = footprint();
		interval = next(watch);
		assert_int_equal(interval->deltas[0].status, STEADY_COUNTED);
		for (size_t event = 0; event < LENGTH(before); event++) {
			if (interval->deltas[event].status != STEADY_MISSING)
				before[event] += interval->deltas[event].value;
			if (interval->totals[event].status == STEADY_COUNTED)
				assert_int_equal(interval->totals[event].value, before[event]);
		}
	}
	late = footprint();
	assert_int_equal(late.descriptors, early.descriptors);
	assert_int_equal(late.heap, early.heap);
	assert_int_equal(late.mapped_pages, early.mapped_pages);
	close(orders[1]);
	while (!(interval = next(watch))->target_ended)
		usleep(1000);
	assert_true(interval->totals[0].value >= SOAK_INTERVALS / INTERVALS_PER_THREAD);
	steady_watch_close(watch);
	close(orders[0]);
	assert_int_equal(waitpid(pid, NULL, 0), pid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_slow_reader_does_not_move_the_ticks),
		cmocka_unit_test(test_finish_wakes_the_reader_for_one_last_interval),
		cmocka_unit_test(test_command_ends_the_watch_and_keeps_its_status),
		cmocka_unit_test(test_misuse_is_an_error),
		cmocka_unit_test(test_soak_with_thread_churn_stays_flat),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
