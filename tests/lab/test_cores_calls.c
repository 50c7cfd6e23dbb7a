/* The probe and the per-core measurement, on a PMU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "hardware/work.h"

#include <fcntl.h>
#include <math.h>
#include <steadycount/probe.h>
#include <string.h>
#include <unistd.h>

#define TURNS 100000
#define NINE_EVENTS "r08,r11,r08:u,r11:u,r08:uk,r11:uk,r08:k,r11:k,instructions:u"

static bool is_hybrid(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN) > 1;
}

static void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
}

static void spin(void *unused)
{
	work_spin(sched_getcpu() == 1 ? 3 * TURNS : TURNS);
}

static void check_probe(const char *user_access, bool makes_syscalls)
{
	write_file("/proc/sys/kernel/perf_user_access", user_access);
	work_pin(0);

	struct steady_probe *probe = steady_probe_open(NULL, NULL);

	assert_int_equal(steady_probe_makes_syscalls(probe), makes_syscalls);
	for (int i = 0; i < 21; i++) {
		steady_probe_begin(probe);
		work_spin(TURNS);
		steady_probe_end(probe);
	}

	struct steady_cores *cores = steady_probe_result(&probe, 1, NULL);
	const struct steady_calls *warm =
		steady_core_calls(steady_cores_core(cores, 0), STEADY_PHASE_WARM);

	assert_in_range(warm->instructions, 2 * TURNS - 5, 2 * TURNS + 5);
	assert_int_equal(warm->instructions_source, STEADY_SOURCE_PMU);
	/* In the lab, an instruction takes one cycle and one nanosecond. */
	assert_in_range(warm->median_ns, 2 * TURNS - 50, 2 * TURNS + 100);
	assert_true(fabs(warm->ipc - 1) < 0.01);
	assert_non_null(steady_cores_event(cores, 2)->cause);
	steady_cores_free(cores);
	steady_probe_close(probe);
}

static void test_probe_counts_from_user_space(void **state)
{
	check_probe("1", false);
}

static void test_probe_counts_through_system_calls(void **state)
{
	check_probe("0", true);
}

static void test_probe_explains_events_that_do_not_fit(void **state)
{
	const struct steady_probe_options options = { .size = sizeof(options),
						      .events = NINE_EVENTS };
	struct steady_probe *probe = steady_probe_open(&options, NULL);
	struct steady_cores *cores = steady_probe_result(&probe, 1, NULL);
	const struct steady_cores_event *event;
	int left_out = 0;

	for (size_t i = 0; (event = steady_cores_event(cores, i)); i++)
		left_out += event->cause && strcmp(event->cause, "too-many-events") == 0;
	assert_in_range(left_out, 1, 3);
	steady_cores_free(cores);
	steady_probe_close(probe);
}

static void test_more_events_take_more_passes(void **state)
{
	const struct steady_cores_options options = {
		.size = sizeof(options),
		.cpus = "0",
		.events = NINE_EVENTS,
		.rounds = 1,
		.calls = 9,
		.flags = STEADY_CORES_FRESH | STEADY_CORES_NO_EXPERIMENTS,
	};
	struct steady_cores *cores = steady_cores_run(spin, NULL, &options, NULL);
	const struct steady_core *core = steady_cores_core(cores, 0);
	const struct steady_calls *warm = steady_core_calls(core, STEADY_PHASE_WARM);
	const struct steady_calls *empty = steady_core_calls(core, STEADY_PHASE_EMPTY);

	assert_true(steady_core_calls(core, STEADY_PHASE_FIRST)->count >= 2);
	for (size_t i = cores->event_count - 9; i < cores->event_count; i++) {
		double expected = strstr(steady_cores_event(cores, i)->name, ":k") ? 0 : 2 * TURNS;
		double counted = (double)warm->events[i] - (double)empty->events[i];

		assert_true(fabs(counted - expected) < 0.03 * 2 * TURNS);
	}
	assert_true(fabs(warm->ghz - 1) < 0.03 && warm->kernel_share < 0.03);
	steady_cores_free(cores);
}

static void test_each_core_has_its_type_and_its_own_work(void **state)
{
	const struct steady_cores_options options = {
		.size = sizeof(options), .cpus = "0-1", .calls = 20, .rounds = 1
	};

	if (!is_hybrid())
		skip();

	struct steady_cores *cores = steady_cores_run(spin, NULL, &options, NULL);
	const struct steady_core *little = steady_cores_core(cores, 0);
	const struct steady_core *big = steady_cores_core(cores, 1);
	const struct steady_finding *finding;
	bool named = false;

	assert_string_equal(little->type, "armv8_cortex_a53");
	assert_string_equal(big->type, "armv8_cortex_a57");
	assert_true(little->capacity < big->capacity);
	for (size_t i = 0; (finding = steady_core_finding(big, i)); i++)
		named |= strcmp(finding->cause, "different-work") == 0;
	assert_true(named);
	steady_cores_free(cores);
}

static int32_t latency_limit(void)
{
	int fd = open("/dev/cpu_dma_latency", O_RDONLY);
	int32_t limit = -1;

	assert_int_equal(read(fd, &limit, sizeof(limit)), sizeof(limit));
	close(fd);
	return limit;
}

static void note_latency(void *seen)
{
	*(int32_t *)seen = latency_limit();
}

static void test_latency_is_held_only_when_asked_and_only_for_the_run(void **state)
{
	struct steady_cores_options options = {
		.size = sizeof(options),
		.rounds = 1,
		.calls = 1,
		.latency_us = 20,
	};
	int32_t usual = latency_limit(), seen = 0;

	steady_cores_free(steady_cores_run(note_latency, &seen, &options, NULL));
	assert_int_equal(seen, usual);
	options.flags = STEADY_CORES_HOLD_LATENCY;
	steady_cores_free(steady_cores_run(note_latency, &seen, &options, NULL));
	assert_int_equal(seen, 20);
	assert_int_equal(latency_limit(), usual);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_probe_counts_through_system_calls),
		cmocka_unit_test(test_probe_counts_from_user_space),
		cmocka_unit_test(test_probe_explains_events_that_do_not_fit),
		cmocka_unit_test(test_more_events_take_more_passes),
		cmocka_unit_test(test_each_core_has_its_type_and_its_own_work),
		cmocka_unit_test(test_latency_is_held_only_when_asked_and_only_for_the_run),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
