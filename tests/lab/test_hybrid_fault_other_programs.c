/* Counting "on a CPU" takes in other programs. This test stays on CPU 0, and a neighbour on CPU 1.
 */
#include <string.h>
#include <sys/wait.h>

#include "hardware/naive.h"

#define TURNS 5000000

/* In turn, as the emulator's CPUs leak into each other's counts when they are busy together. */
static void both_programs_work(void *unused)
{
	if (fork() == 0) {
		work_pin(1);
		work_spin(3 * TURNS);
		_exit(0);
	}
	wait(NULL);
	work_spin(TURNS);
}

static uint64_t count(enum steady_scope scope, const char *cpus, const char *words)
{
	struct steady_set *set = must_open("instructions", OPTIONS(.scope = scope, .cpus = cpus));
	uint64_t value;

	assert_int_equal(steady_measure(set, both_programs_work, NULL), 0);
	value = must_count(set, 0);
	if (!strstr(steady_scope_text(set), words))
		fail_msg("no '%s' in '%s'", words, steady_scope_text(set));
	steady_close(set);
	return value;
}

static void test_naive_count_on_a_cpu_is_the_neighbours(void **state)
{
	int fd = naive_open(NAIVE_INSTRUCTIONS, -1, 1, -1);

	both_programs_work(NULL);
	assert_about(naive_read(fd).value, 6 * TURNS);
	close(fd);
}

static void test_thread_on_a_cpu_leaves_the_neighbour_out(void **state)
{
	assert_int_equal(count(STEADY_SCOPE_THREAD, "1", "while on CPU 1"), 0);
	assert_about(count(STEADY_SCOPE_THREAD, "0", "while on CPU 0"), 2 * TURNS);
}

static void test_whole_cpu_says_that_it_is_everything(void **state)
{
	assert_about(count(STEADY_SCOPE_WHOLE_CPU, "1", "everything"), 6 * TURNS);
	assert_about(count(STEADY_SCOPE_WHOLE_CPU, NULL, "everything"), 8 * TURNS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_naive_count_on_a_cpu_is_the_neighbours),
		cmocka_unit_test(test_thread_on_a_cpu_leaves_the_neighbour_out),
		cmocka_unit_test(test_whole_cpu_says_that_it_is_everything),
	};

	work_pin(0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
