/* Several processes counted as one. Each takes a known number of page faults when it is told to. */
#include <errno.h>
#include <signal.h>
#include <steadycount/watch.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hardware/testing.h"

#define WORKERS 2
#define SLACK 200 /* further faults, as for the shadow memory of a sanitizer */
#define PROCESSES(...) OPTIONS(.scope = STEADY_SCOPE_PROCESS, __VA_ARGS__)

static int pids[WORKERS], orders[WORKERS], answers;
static const struct steady_tasks both = { .ids = pids, .count = WORKERS };

static _Noreturn void work(int order, int answer)
{
	size_t pages;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "worker");
	while (read(order, &pages, sizeof(pages)) > 0) {
		size_t size = pages * getpagesize();
		volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		madvise((void *)memory, size, MADV_NOHUGEPAGE);
		for (size_t at = 0; at < size; at += getpagesize())
			memory[at] = 1;
		if (write(answer, "", 1) < 0)
			break;
	}
	_exit(0);
}

static void take_faults(int worker, size_t pages)
{
	char done;

	assert_int_equal(write(orders[worker], &pages, sizeof(pages)), sizeof(pages));
	assert_int_equal(read(answers, &done, 1), 1);
}

static int start_workers(void **state)
{
	int order[2], answer[2];

	assert_int_equal(pipe(answer), 0);
	answers = answer[0];
	for (int i = 0; i < WORKERS; i++) {
		assert_int_equal(pipe(order), 0);
		pids[i] = fork();
		assert_true(pids[i] >= 0);
		if (!pids[i])
			work(order[0], answer[1]);
		close(order[0]);
		orders[i] = order[1];
		take_faults(i, 1);
	}
	close(answer[1]);
	return 0;
}

static void end_worker(int worker)
{
	if (orders[worker] < 0)
		return;
	kill(pids[worker], SIGKILL);
	waitpid(pids[worker], NULL, 0);
	close(orders[worker]);
	orders[worker] = -1;
}

static int end_workers(void **state)
{
	for (int i = 0; i < WORKERS; i++)
		end_worker(i);
	return close(answers);
}

static struct steady_targets *begin(const struct steady_tasks *tasks)
{
	struct steady_targets *targets =
		steady_targets_open("page-faults", PROCESSES(), tasks, NULL);

	assert_non_null(targets);
	assert_int_equal(steady_targets_start(targets), 0);
	return targets;
}

static void assert_faults(const struct steady_reading *reading, uint64_t pages)
{
	assert_int_equal(reading->status, STEADY_COUNTED);
	assert_in_range(reading->value, pages, pages + SLACK);
}

static void test_total_is_the_sum_of_its_processes(void **state)
{
	static const size_t pages[WORKERS] = { 300, 1000 };
	struct steady_targets *targets = begin(&both);
	struct steady_reading total, own;
	struct steady_part part;
	uint64_t sum = 0;

	for (int i = 0; i < WORKERS; i++)
		take_faults(i, pages[i]);
	assert_int_equal(steady_targets_stop(targets), 0);
	assert_int_equal(steady_targets_part_count(targets, STEADY_PART_PROCESS), 0);
	assert_int_equal(steady_targets_read_all(targets, &total), 0);
	assert_int_equal(steady_targets_part_count(targets, STEADY_PART_PROCESS), WORKERS);
	for (int i = 0; i < WORKERS; i++) {
		assert_int_equal(steady_targets_part_read(targets, STEADY_PART_PROCESS, i, &part,
							  &own, NULL),
				 0);
		assert_int_equal(part.pid, pids[i]);
		assert_string_equal(part.name, "worker");
		assert_faults(&own, pages[i]);
		sum += own.value;
	}
	assert_int_equal(total.value, sum);
	assert_int_equal(
		steady_targets_part_read(targets, STEADY_PART_PROCESS, WORKERS, &part, &own, NULL),
		-ENOENT);
	steady_targets_close(targets);
}

static void test_second_start_forgets_the_first_interval(void **state)
{
	struct steady_targets *targets = begin(&both);
	struct steady_reading total, lap;

	take_faults(0, 1000);
	assert_int_equal(steady_targets_lap(targets, &total, &lap), 0);
	assert_faults(&total, 1000);
	assert_int_equal(steady_targets_start(targets), 0);
	take_faults(1, 100);
	assert_int_equal(steady_targets_lap(targets, &total, &lap), 0);
	assert_faults(&total, 100);
	steady_targets_close(targets);
}

static void test_watch_lasts_until_the_last_target_ends(void **state)
{
	struct steady_watch *watch = steady_watch_open_tasks("page-faults", PROCESSES(), &both,
							     STEADY_WATCH_MAX_NS, NULL);
	const struct steady_interval *interval;

	assert_non_null(watch);
	assert_int_equal(steady_watch_start(watch, NULL), 0);
	end_worker(0);
	assert_false(steady_targets_ended(steady_watch_targets(watch)));
	end_worker(1);
	assert_int_equal(steady_watch_next(watch, &interval, NULL), 1);
	assert_true(interval->target_ended);
	steady_watch_close(watch);
}

static void test_only_an_optional_task_may_have_ended(void **state)
{
	struct steady_targets *targets;
	struct steady_error error;

	end_worker(1);
	assert_null(steady_targets_open("page-faults", PROCESSES(), &both, &error));
	assert_int_equal(error.code, ESRCH);
	targets = begin(&(struct steady_tasks){ pids, WORKERS, .optional = 1 });
	assert_non_null(steady_targets_set(targets, 0));
	assert_null(steady_targets_set(targets, 1));
	steady_targets_close(targets);
}

static void assert_refused(const struct steady_options *options, const int ids[WORKERS])
{
	struct steady_error error;

	assert_null(steady_targets_open("page-faults", options,
					&(struct steady_tasks){ ids, WORKERS, 0 }, &error));
	assert_string_equal(error.cause, "bad-options");
}

static void test_tasks_that_would_give_a_wrong_sum_are_refused(void **state)
{
	assert_refused(PROCESSES(), (int[]){ pids[0], pids[0] });
	assert_refused(PROCESSES(), (int[]){ pids[0], 0 });
	assert_refused(PROCESSES(.repeats = 3), pids);
	assert_refused(OPTIONS(.scope = STEADY_SCOPE_WHOLE_CPU), pids);
	assert_refused(&(struct steady_options){ 0 }, pids);
}

struct family {
	struct steady_process members[4];
	size_t count;
};

static void add_member(const struct steady_process *process, void *context)
{
	struct family *family = context;

	assert_in_range(family->count, 0, LENGTH(family->members) - 1);
	family->members[family->count++] = *process;
}

/* The parent has one child, which has ended and has not been waited for. */
static void test_tree_has_the_listed_and_their_descendants_alone(void **state)
{
	int report[2], parent, child;

	assert_int_equal(pipe(report), 0);
	parent = fork();
	assert_true(parent >= 0);
	if (!parent) {
		siginfo_t ended;

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		child = fork();
		if (child > 0 && waitid(P_PID, child, &ended, WEXITED | WNOWAIT) == 0 &&
		    write(report[1], &child, sizeof(child)) > 0)
			pause();
		_exit(0);
	}
	close(report[1]);
	assert_int_equal(read(report[0], &child, sizeof(child)), sizeof(child));
	/* One process is searched from its lists of children, and several from all of /proc. */
	for (size_t count = 1; count <= 2; count++) {
		struct family family = { 0 };

		assert_int_equal(
			steady_process_tree((int[]){ parent, pids[0] }, count, add_member, &family),
			0);
		assert_int_equal(family.count, count + 1);
		for (size_t i = 0; i < family.count; i++) {
			const struct steady_process *each = &family.members[i];

			assert_true(each->pid == parent || each->pid == child ||
				    each->pid == pids[0]);
			assert_int_equal(each->is_descendant, each->pid == child);
			assert_int_equal(each->has_ended, each->pid == child);
		}
	}
	kill(parent, SIGKILL);
	waitpid(parent, NULL, 0);
	close(report[0]);
}

#define WITH_WORKERS(test) cmocka_unit_test_setup_teardown(test, start_workers, end_workers)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_WORKERS(test_total_is_the_sum_of_its_processes),
		WITH_WORKERS(test_second_start_forgets_the_first_interval),
		WITH_WORKERS(test_watch_lasts_until_the_last_target_ends),
		WITH_WORKERS(test_only_an_optional_task_may_have_ended),
		WITH_WORKERS(test_tasks_that_would_give_a_wrong_sum_are_refused),
		WITH_WORKERS(test_tree_has_the_listed_and_their_descendants_alone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
