/* What cores reads from x86 counters, sysfs and procfs. */
#include "sim/naive.h"

#include <math.h>
#include <stdio.h>
#include <steadycount/cores.h>

#define CALL_NS 102400
#define FIRST_STATE "/sys/devices/system/cpu/cpu%d/cpuidle/state0/"

static struct steady_cores *measure(void (*function)(void *), const char *cpus, uint64_t idle_ns)
{
	const struct steady_cores_options options = {
		.size = sizeof(options),
		.cpus = cpus,
		.rounds = 1,
		.calls = 9,
		.idle_ns = idle_ns,
		.flags = STEADY_CORES_NO_EXPERIMENTS,
	};
	struct steady_cores *cores = steady_cores_run(function, NULL, &options, NULL);

	assert_non_null(cores);
	assert_int_equal(sim_statistics.descriptors, 0);
	return cores;
}

static const struct steady_finding *only_finding(const struct steady_core *core,
						 enum steady_phase phase)
{
	const struct steady_finding *finding, *only = NULL;

	for (size_t i = 0; (finding = steady_core_finding(core, i)); i++) {
		assert_false(only && finding->phase == phase);
		only = finding->phase == phase ? finding : only;
	}
	assert_non_null(only);
	return only;
}

static void run_half_in_kernel(void *unused)
{
	sim_run(CALL_NS);
	sim_run_in_kernel(CALL_NS);
}

static void test_account_takes_passes_on_four_counters(void **state)
{
	sim_boot("haswell");
	sim_start_watchdog();

	struct steady_cores *cores = measure(run_half_in_kernel, "0", 0);
	const struct steady_core *core = steady_cores_core(cores, 0);
	const struct steady_calls *warm = steady_core_calls(core, STEADY_PHASE_WARM);

	assert_int_equal(warm->count, 2 * 9);
	for (size_t i = 0; i < cores->event_count; i++)
		assert_true(warm->events[i] > 0 && warm->events[i] != STEADY_UNKNOWN);
	assert_in_range(warm->instructions, CALL_NS - 10, CALL_NS + 10);
	assert_true(fabs(warm->ipc - 0.5) < 0.01 && fabs(warm->kernel_share - 0.5) < 0.01);
	assert_string_equal(only_finding(core, STEADY_PHASE_WARM)->cause, "kernel-time");
	steady_cores_free(cores);
}

static void test_ordinary_user_gets_no_kernel_share(void **state)
{
	sim_boot("zen");
	sim_drop_privilege(2);

	struct steady_cores *cores = measure(run_half_in_kernel, "1", 0);
	const struct steady_calls *warm =
		steady_core_calls(steady_cores_core(cores, 0), STEADY_PHASE_WARM);

	assert_true(isnan(warm->kernel_share) && fabs(warm->ipc - 0.5) < 0.01);
	steady_cores_free(cores);
}

static void write_number(int number, const char *format, int cpu, const char *name)
{
	char text[32], path[128];

	(void)snprintf(text, sizeof(text), "%d", number);
	(void)snprintf(path, sizeof(path), format, cpu);
	sim_write_file(text, "%s%s", path, name);
}

/* Each call on CPU 0 sees an interrupt, an entry into C6, and a busy tick of its sibling. */
static void disturb(void *unused)
{
	static int calls;
	char text[256];

	sim_run(CALL_NS);
	calls++;
	write_number(calls, FIRST_STATE, 0, "usage");
	(void)snprintf(text, sizeof(text), " CPU0 CPU1\nLOC: %d 7 Local timer\n", calls);
	sim_write_file(text, "/proc/interrupts");
	(void)snprintf(text, sizeof(text), "cpu  1 1 1 1\ncpu3 %d 0 0 %d 0 0 0 9 0 0\n", 3 * calls,
		       calls);
	sim_write_file(text, "/proc/stat");
}

static void test_interrupts_idle_states_and_sibling_are_read(void **state)
{
	sim_boot("no-pmu");
	sim_write_file("0,3", "/sys/devices/system/cpu/cpu0/topology/thread_siblings_list");
	sim_write_file("C6", FIRST_STATE "name", 0);
	write_number(133, FIRST_STATE, 0, "latency");

	struct steady_cores *cores = measure(disturb, "0", 1000);
	const struct steady_core *core = steady_cores_core(cores, 0);
	const struct steady_idle_state *deep = steady_core_idle_state(core, 0);

	assert_int_equal(steady_core_calls(core, STEADY_PHASE_WARM)->interrupts, 9);
	assert_int_equal(steady_core_calls(core, STEADY_PHASE_IDLE)->interrupts, 10);
	assert_string_equal(deep->name, "C6");
	assert_true(deep->latency_us == 133 && deep->entries == 9 + 10);
	assert_true(core->sibling == 3 && core->sibling_busy == 0.75);
	steady_cores_free(cores);
}

static void run(void *unused)
{
	sim_run(CALL_NS);
}

static void test_both_kinds_of_core_count(void **state)
{
	sim_boot("alder-lake");

	struct steady_cores *cores = measure(run, "0,2", 0);

	for (size_t i = 0; i < 2; i++) {
		const struct steady_core *core = steady_cores_core(cores, i);

		assert_string_equal(core->type, i ? "cpu_atom" : "cpu_core");
		assert_in_range(steady_core_calls(core, STEADY_PHASE_WARM)->instructions,
				CALL_NS - 10, CALL_NS + 10);
	}
	steady_cores_free(cores);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_account_takes_passes_on_four_counters),
		cmocka_unit_test(test_ordinary_user_gets_no_kernel_share),
		cmocka_unit_test(test_interrupts_idle_states_and_sibling_are_read),
		cmocka_unit_test(test_both_kinds_of_core_count),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
