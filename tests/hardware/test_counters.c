/* Known work on whatever PMU this machine has. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "hardware/naive.h"

#define TURNS 2000000
#define SKIPPED 77

static void test_loop_is_counted_on_every_cpu(void **state)
{
	struct steady_set *set = must_open("instructions,cycles", PMU_OPTIONS());
	cpu_set_t allowed;

	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		assert_int_equal(work_pin(cpu), 0);
		assert_int_equal(steady_measure(set, spin_for, &(uint64_t){ TURNS }), 0);
		assert_about(must_count(set, 0), 2 * TURNS);
		assert_true(must_count(set, 1) > TURNS / 4);
		assert_int_equal(must_read(set, 0, STEADY_COUNTED).source, STEADY_SOURCE_PMU);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
	steady_close(set);
}

static void test_pause_leaves_work_out(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());

	steady_start(set);
	work_spin(TURNS);
	steady_pause(set);
	work_spin(TURNS);
	steady_resume(set);
	work_spin(TURNS);
	steady_stop(set);
	work_spin(TURNS);
	assert_about(must_count(set, 0), 4 * TURNS);
	steady_close(set);
}

static void test_passes_give_full_counts(void **state)
{
	struct steady_set *set = must_open("instructions,cycles,instructions:uk",
					   PMU_OPTIONS(.rerun = true, .max_counters = 1));
	struct steady_runs runs;

	assert_int_equal(steady_measure(set, spin_for, &(uint64_t){ TURNS }), 0);
	steady_runs(set, &runs);
	assert_in_range(runs.passes, 2, 3);
	assert_about(must_count(set, 0), 2 * TURNS);
	assert_true(must_count(set, 1) > TURNS / 4);
	steady_close(set);
}

static void *spin_when_released(void *barrier)
{
	pthread_barrier_wait(barrier);
	work_spin(TURNS);
	return NULL;
}

static void test_process_has_its_old_and_new_threads(void **state)
{
	struct steady_set *process, *thread;
	pthread_barrier_t barrier;
	pthread_t old, new;

	work_pin(sched_getcpu()); /* the lab's CPUs add to each other's counts when both are busy */
	pthread_barrier_init(&barrier, NULL, 3);
	pthread_create(&old, NULL, spin_when_released, &barrier);
	process = must_open("instructions", PMU_OPTIONS(.scope = STEADY_SCOPE_PROCESS));
	thread = must_open("instructions", PMU_OPTIONS());
	steady_start(process);
	steady_start(thread);
	pthread_create(&new, NULL, spin_when_released, &barrier);
	spin_when_released(&barrier);
	pthread_join(old, NULL);
	pthread_join(new, NULL);
	steady_stop(thread);
	steady_stop(process);
	assert_in_range(must_count(thread, 0), 2 * TURNS, 3 * TURNS);
	assert_in_range(must_count(process, 0), 6 * TURNS, 7 * TURNS);
	steady_close(process);
	steady_close(thread);
}

static bool child_counts_itself(struct steady_set *set)
{
	uint64_t count = 0;

	if (steady_count(set, "instructions", &count) == 0 || steady_start(set))
		return false;
	work_spin(3 * TURNS);
	steady_stop(set);
	steady_count(set, "instructions", &count);
	steady_close(set);
	return count >= 6 * TURNS && count < 7 * TURNS;
}

static void test_child_of_a_fork_leaves_its_parent_alone(void **state)
{
	struct steady_set *set = must_open("instructions", PMU_OPTIONS());
	int status;

	work_pin(sched_getcpu());
	steady_start(set);
	work_spin(TURNS);
	if (fork() == 0)
		_exit(!child_counts_itself(set));
	wait(&status);
	work_spin(TURNS);
	steady_stop(set);
	assert_int_equal(status, 0);
	assert_in_range(must_count(set, 0), 4 * TURNS, 5 * TURNS);
	steady_close(set);
}

/* Return: how many descriptors are open, and in @inheritable how many would survive an exec. */
static int count_descriptors(int *inheritable)
{
	int count = 0;

	*inheritable = 0;
	for (int fd = 0; fd < 1024; fd++) {
		int flags = fcntl(fd, F_GETFD);

		count += flags >= 0;
		*inheritable += flags == 0;
	}
	return count;
}

static void test_descriptors_are_close_on_exec_and_given_back(void **state)
{
	int inheritable_before, inheritable, before = count_descriptors(&inheritable_before);
	struct steady_set *set = must_open("instructions,cycles,task-clock", PMU_OPTIONS());

	steady_start(set);
	assert_true(count_descriptors(&inheritable) > before);
	assert_int_equal(inheritable, inheritable_before);
	steady_close(set);
	assert_int_equal(count_descriptors(&inheritable), before);
}

/* The kernel is asked directly, so that a fault in the library cannot pass for a lack of counters.
 */
static bool has_working_pmu(void)
{
	int fd = naive_try(NAIVE_INSTRUCTIONS, 0, -1, -1);
	struct naive_count count = { 0 };

	if (fd < 0)
		return false;
	work_spin(TURNS);
	if (read(fd, &count, sizeof(count)) < 0)
		count.running = 1;
	close(fd);
	return count.value >= TURNS || count.running < count.enabled;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_loop_is_counted_on_every_cpu),
		cmocka_unit_test(test_pause_leaves_work_out),
		cmocka_unit_test(test_passes_give_full_counts),
		cmocka_unit_test(test_process_has_its_old_and_new_threads),
		cmocka_unit_test(test_child_of_a_fork_leaves_its_parent_alone),
		cmocka_unit_test(test_descriptors_are_close_on_exec_and_given_back),
	};

	if (!has_working_pmu()) {
		puts("skipped: this user has no working hardware counters on this machine");
		return SKIPPED;
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
