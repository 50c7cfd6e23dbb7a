/* How sets use the translator: beside other events and sets, in passes, and in parts. */
#include <limits.h>
#include <signal.h>

#include "hardware/work.h"
#include "host/host.h"
#include "unit/accounts.h"

#define TRANSLATED(...) OPTIONS(.source = STEADY_SOURCE_TRANSLATOR, __VA_ARGS__)
#define TURNS 100000
#define CALLER_INSTRUCTIONS 40

#define assert_spun(value, times) \
	assert_in_range(value, (times)*2 * TURNS, (times) * (2 * TURNS + CALLER_INSTRUCTIONS))

static void spin(void *runs)
{
	work_spin(TURNS);
	++*(int *)runs;
}

static void test_costs_are_inflated_in_every_set_that_overlaps(void **state)
{
	struct steady_set *outer = must_open("task-clock", NULL),
			  *inner = must_open("faults", NULL);
	struct steady_set *set = must_open("instructions,wall-time", TRANSLATED());

	steady_start(outer);
	steady_start(set);
	steady_start(inner);
	work_spin(TURNS);
	steady_stop(inner);
	steady_stop(set);
	steady_stop(outer);
	assert_spun(must_count(set, 0), 1);
	assert_string_equal(must_read(set, 1, STEADY_INFLATED).cause, "translator");
	must_read(outer, 0, STEADY_INFLATED);
	must_read(inner, 0, STEADY_INFLATED);
	steady_start(outer);
	steady_stop(outer);
	must_count(outer, 0);
	steady_close(outer);
	steady_close(inner);
	steady_close(set);
}

/* The loop is the one that proves a PMU, so this also checks what is claimed of that loop. */
static void test_sums_and_differences_come_from_the_translator_s_terms(void **state)
{
	static const struct {
		const char *event;
		uint64_t per_turn;
	} cases[] = {
		{ "PAPI_LST_INS", HOST_SPIN_LOADS + HOST_SPIN_STORES },
		{ "PAPI_BR_UCN", HOST_SPIN_BRANCHES - 1 },
		{ "instructions", HOST_SPIN_INSTRUCTIONS },
		{ "branches", HOST_SPIN_BRANCHES },
		{ "loads", HOST_SPIN_LOADS },
		{ "calls", 1 },
	};

	for (size_t i = 0; i < LENGTH(cases); i++) {
		struct steady_set *set = must_open(cases[i].event, TRANSLATED());
		uint64_t least = cases[i].per_turn * TURNS;

		steady_start(set);
		host_spin(TURNS);
		steady_stop(set);
		assert_in_range(must_count(set, 0), least, least + CALLER_INSTRUCTIONS);
		steady_close(set);
	}
}

static void test_pauses_and_calls_on_the_set_are_not_counted(void **state)
{
	struct steady_set *set = must_open("instructions", TRANSLATED());
	struct steady_reading total, laps[2];

	steady_start(set);
	work_spin(TURNS);
	steady_lap(set, &total, &laps[0]);
	steady_pause(set);
	work_spin(TURNS);
	steady_resume(set);
	work_spin(TURNS);
	steady_lap(set, &total, &laps[1]);
	steady_stop(set);
	assert_spun(laps[0].value, 1);
	assert_spun(laps[1].value, 1);
	assert_spun(must_count(set, 0), 2);
	steady_close(set);
}

static void test_a_rerun_takes_times_from_a_native_pass(void **state)
{
	struct steady_set *set =
		must_open("instructions,task-clock", TRANSLATED(.rerun = true, .repeats = 2));
	struct steady_spread spread;
	int runs = 0;

	assert_int_equal(steady_measure(set, spin, &runs), 0);
	assert_int_equal(runs, 4);
	assert_spun(must_count(set, 0), 1);
	assert_true(must_count(set, 1) > 0);
	steady_spread(set, 0, &spread);
	assert_int_equal(spread.minimum, spread.maximum);
	steady_close(set);
}

static void test_the_usual_events_are_all_counted(void **state)
{
	struct steady_set *set = must_open(NULL, TRANSLATED());

	steady_start(set);
	steady_stop(set);
	assert_string_equal(must_read(set, 0, STEADY_COUNTED).event, "instructions");
	for (size_t i = 0; i < steady_size(set); i++)
		assert_in_range(must_count(set, i), 0, CALLER_INSTRUCTIONS);
	steady_close(set);
}

static void test_the_child_of_a_fork_starts_afresh(void **state)
{
	struct steady_set *set = must_open("instructions", TRANSLATED());
	uint64_t count = 0;
	pid_t child;

	steady_start(set);
	child = fork();
	if (!child) {
		bool refused = steady_stop(set) == -ECHILD;

		steady_start(set);
		work_spin(10L * TURNS);
		steady_stop(set);
		steady_count(set, "instructions", &count);
		_exit(!refused || count / TURNS != 20);
	}
	steady_stop(set);
	assert_int_equal(exit_status_of(child), 0);
	assert_in_range(must_count(set, 0), 1, 10L * TURNS);
	steady_close(set);
}

static void add_site(const struct steady_site *site, void *sum)
{
	*(uint64_t *)sum += site->count;
}

static void test_a_command_s_parts_and_sites_add_up(void **state)
{
	struct steady_set *set = must_open(
		"instructions", TRANSLATED(.scope = STEADY_SCOPE_COMMAND, .per_thread = true,
					   .per_process = true, .profile = true));
	char *argv[] = { "sh", "-c", "/bin/true; exec /bin/true", NULL };
	uint64_t sum = 0;

	assert_int_equal(steady_spawn(set, argv, NULL, NULL, NULL), 0);
	assert_string_equal(must_read(set, 0, STEADY_MISSING).cause, "still-running");
	assert_int_equal(steady_wait(set, NULL), 0);
	assert_int_equal(steady_sites(set, add_site, &sum), 0);
	assert_int_equal(sum, must_count(set, 0));
	for (enum steady_part_kind kind = STEADY_PART_THREAD; kind <= STEADY_PART_PROCESS; kind++) {
		struct steady_reading reading;
		struct steady_part part;
		size_t count = 0;

		for (sum = 0; steady_part_read(set, kind, count, &part, &reading, NULL) == 0;
		     count++)
			sum += reading.value;
		/* The shell and true, in each of two processes. */
		assert_int_equal(count, 4);
		assert_int_equal(sum, must_count(set, 0));
	}
	steady_close(set);
}

/* Return: 0 if, under an outer translator, costs are inflated and a command is still counted. */
static int be_inner_program(void)
{
	struct steady_set *region = steady_open("task-clock", NULL, NULL);
	struct steady_set *command =
		steady_open("instructions", TRANSLATED(.scope = STEADY_SCOPE_COMMAND), NULL);
	struct steady_reading time, instructions;
	int status = -1;

	steady_start(region);
	steady_spawn(command, (char *[]){ "true", NULL }, NULL, NULL, NULL);
	steady_wait(command, &status);
	steady_read_at(region, 0, &time);
	steady_read_at(command, 0, &instructions);
	steady_close(region);
	steady_close(command);
	return status || time.status != STEADY_INFLATED || instructions.status != STEADY_COUNTED;
}

static void test_sets_inside_a_translated_command(void **state)
{
	char path[PATH_MAX] = "";
	struct steady_set *set;
	int status;

#ifdef __SANITIZE_ADDRESS__
	skip(); /* this program would have to run under the translator */
#endif
	assert_true(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0);
	set = must_open("instructions", TRANSLATED(.scope = STEADY_SCOPE_COMMAND));
	assert_int_equal(steady_spawn(set, (char *[]){ path, "inner", NULL }, NULL, NULL, NULL), 0);
	steady_wait(set, &status);
	assert_int_equal(status, 0);
	assert_string_equal(must_read(set, 0, STEADY_PARTIAL).cause, "nested-run");
	steady_close(set);
}

static void test_long_doubles_still_work_after_a_region(void **state)
{
	struct steady_set *set = must_open("instructions", TRANSLATED());
	volatile long double three = 3;

	steady_start(set);
	steady_stop(set);
	steady_close(set);
	assert_true(three * three == 9);
}

static struct steady_set *interrupted;
static struct steady_reading seen_by_handler;

static void read_in_handler(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): that this is allowed is what is tested */
	steady_read_at(interrupted, 0, &seen_by_handler);
}

static void test_a_read_in_a_signal_handler_is_partial_and_harmless(void **state)
{
	interrupted = must_open("instructions", TRANSLATED());
	signal(SIGUSR1, read_in_handler);
	steady_start(interrupted);
	raise(SIGUSR1);
	steady_stop(interrupted);
	signal(SIGUSR1, SIG_DFL);
	assert_int_equal(seen_by_handler.status, STEADY_PARTIAL);
	steady_start(interrupted);
	work_spin(TURNS);
	steady_stop(interrupted);
	assert_spun(must_count(interrupted, 0), 1);
	steady_close(interrupted);
}

static void allocate_and_free(size_t size)
{
	void *volatile block = malloc(size);

	free(block);
}

/* The second lap holds 3,000 bytes, but does not raise the peak. */
static void test_a_lap_has_no_peak_of_the_heap(void **state)
{
	struct steady_set *set = must_open("allocated-bytes,peak-heap-bytes", TRANSLATED());
	struct steady_reading totals[2], laps[2];

	steady_start(set);
	allocate_and_free(5000);
	steady_lap(set, totals, laps);
	allocate_and_free(3000);
	steady_lap(set, totals, laps);
	steady_close(set);
	assert_int_equal(laps[1].status, STEADY_MISSING);
#ifndef __SANITIZE_ADDRESS__ /* which has an allocator of its own */
	assert_int_equal(laps[0].value, 3000);
	assert_int_equal(totals[1].value, 5000);
#endif
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_costs_are_inflated_in_every_set_that_overlaps),
		cmocka_unit_test(test_sums_and_differences_come_from_the_translator_s_terms),
		cmocka_unit_test(test_pauses_and_calls_on_the_set_are_not_counted),
		cmocka_unit_test(test_a_read_in_a_signal_handler_is_partial_and_harmless),
		cmocka_unit_test(test_a_rerun_takes_times_from_a_native_pass),
		cmocka_unit_test(test_the_usual_events_are_all_counted),
		cmocka_unit_test(test_the_child_of_a_fork_starts_afresh),
		cmocka_unit_test(test_a_command_s_parts_and_sites_add_up),
		cmocka_unit_test(test_sets_inside_a_translated_command),
		cmocka_unit_test(test_a_lap_has_no_peak_of_the_heap),
		cmocka_unit_test(test_long_doubles_still_work_after_a_region),
	};

	if (argc > 1)
		return be_inner_program();
	if (steady_diagnose(STEADY_CAN_TRANSLATE, NULL))
		return 77;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
