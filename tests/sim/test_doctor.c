/* Each of the doctor's findings, and its absence, on simulated machines. */
#include <errno.h>
#include <steadycount/doctor.h>
#include <string.h>

#include "sim/naive.h"

#define CPUS "/sys/devices/system/cpu"

static struct steady_checkup *checkup;

static void examine_events(const char *events, const struct steady_options *options)
{
	steady_checkup_free(checkup);
	checkup = steady_doctor(events, options, NULL);
	assert_non_null(checkup);
}

/* Examine the machine afresh. Return: the finding with @cause, or NULL. */
static const struct steady_diagnosis *find(const char *cause)
{
	examine_events(NULL, NULL);
	for (size_t i = 0; i < checkup->finding_count; i++)
		if (!strcmp(checkup->findings[i].cause, cause))
			return &checkup->findings[i];
	return NULL;
}

static void expect_text(const char *text, const char *part)
{
	if (!text || !strstr(text, part))
		fail_msg("no '%s' in '%s'", part, text ? text : "");
}

static void expect(const char *cause, const char *evidence, const char *command)
{
	const struct steady_diagnosis *finding = find(cause);

	assert_non_null(finding);
	expect_text(finding->detail, evidence);
	expect_text(finding->command, command);
}

static enum steady_source source_of(const char *name)
{
	for (size_t i = 0; i < checkup->capability_count; i++)
		if (!strcmp(checkup->capabilities[i].name, name))
			return checkup->capabilities[i].source;
	fail_msg("no capability %s", name);
	return STEADY_SOURCE_AUTO;
}

static int release(void **state)
{
	steady_checkup_free(checkup);
	checkup = NULL;
	return sim_statistics.descriptors || sim_statistics.pages;
}

static void test_sound_machine_has_none_of_the_findings(void **state)
{
	static const char *const causes[] = {
		"no-pmu",	 "broken-pmu", "seccomp",    "paranoid", "denied",
		"counters-busy", "watchdog",   "ht-erratum", "hybrid",	 "no-user-reads",
		"locked-memory", "governor",   "deep-idle",  "smt",
	};

	sim_boot("haswell-no-ht");
	for (size_t i = 0; i < LENGTH(causes); i++)
		if (find(causes[i]))
			fail_msg("found %s", causes[i]);
	assert_int_equal(source_of("instructions"), STEADY_SOURCE_PMU);
	assert_int_equal(source_of("kernel-mode"), STEADY_SOURCE_PMU);
	assert_int_equal(source_of("whole-cpu"), STEADY_SOURCE_PMU);
	assert_int_equal(checkup->core_type_count, 1);
	assert_int_equal(checkup->core_types[0].counters, 8);
	assert_int_equal(checkup->core_types[0].free_counters, 8);
}

static void test_no_pmu(void **state)
{
	sim_boot("no-pmu");
	expect("no-pmu", "no hardware counters", "steadycount");
	assert_int_equal(source_of("hardware"), STEADY_SOURCE_AUTO);
	assert_int_equal(source_of("software"), STEADY_SOURCE_KERNEL);
	assert_int_equal(source_of("whole-cpu"), STEADY_SOURCE_KERNEL);
	assert_int_equal(checkup->core_type_count, 0);
}

static void test_forbidden_events_do_not_hide_that_there_is_no_pmu(void **state)
{
	sim_boot("no-pmu");
	sim_drop_privilege(3);
	sim_fail_opens(0, EACCES);
	assert_non_null(find("no-pmu"));
}

static void test_pmu_that_fails_the_known_answer(void **state)
{
	sim_boot("dead-virtual");
	expect("broken-pmu", "instructions", "steadycount");
	assert_int_equal(source_of("hardware"), STEADY_SOURCE_AUTO);
	assert_null(find("counters-busy"));
	sim_boot("virtual");
	assert_null(find("broken-pmu"));
}

static void test_zen_that_runs_ahead_of_locks(void **state)
{
	sim_boot("zen");
	assert_null(find("spec-lock-map"));
	sim_boot("zen");
	sim_speculate_on_locks();
	expect("spec-lock-map", "locked instructions", "translator");
}

static void test_pmu_that_counts_too_much(void **state)
{
	sim_boot("virtual");
	sim_miscount(0xc0, 150);
	expect("broken-pmu", "90000 instructions in a loop of 60000", "translator");
}

static void test_absent_small_cores_are_no_finding(void **state)
{
	sim_boot("no-e-cores");
	assert_null(find("no-memory"));
	assert_null(find("hybrid"));
	assert_int_equal(source_of("hardware"), STEADY_SOURCE_PMU);
}

static void test_refusal_that_is_neither_paranoia_nor_seccomp(void **state)
{
	sim_boot("kaby-lake");
	sim_fail_opens(0, ENOSYS);
	assert_null(find("paranoid"));
	assert_true(find("no-perf") || find("seccomp"));
	assert_int_equal(source_of("whole-cpu"), STEADY_SOURCE_AUTO);
}

static void test_refusal_by_a_security_module(void **state)
{
	sim_boot("kaby-lake");
	sim_write_file("Seccomp:\t0\n", "/proc/self/status");
	sim_fail_opens(0, EACCES);
	expect("denied", "security module", "journalctl");
	assert_null(find("paranoid"));
	assert_null(find("seccomp"));
	assert_int_equal(source_of("hardware"), STEADY_SOURCE_AUTO);
}

static void test_counters_that_others_hold(void **state)
{
	sim_boot("zen");
	sim_rival_pins(4);
	expect("counters-busy", "4 of the 6", "perf_event");
	assert_int_equal(checkup->core_types[0].free_counters, 2);
	sim_rival_pins(6);
	expect("counters-busy", "6 of the 6", "perf_event");
	assert_int_equal(checkup->core_types[0].free_counters, 0);
	assert_null(find("broken-pmu"));
	sim_rival_pins(0);
	assert_null(find("counters-busy"));
}

static void test_watchdog_only_when_it_holds_a_counter(void **state)
{
	static const char *const machines[] = { "kaby-lake", "zen" };

	for (size_t i = 0; i < LENGTH(machines); i++) {
		sim_boot(machines[i]);
		sim_write_file("1", "/proc/sys/kernel/nmi_watchdog");
		assert_null(find("watchdog"));
		sim_start_watchdog();
		expect("watchdog", "NMI", "sudo sysctl kernel.nmi_watchdog=0");
		assert_null(find("counters-busy"));
	}
}

static void test_ht_erratum(void **state)
{
	sim_boot("haswell-erratum");
	expect("ht-erratum", "2 of the 4", "steadycount plan");
	sim_boot("haswell");
	assert_null(find("ht-erratum"));
}

static void test_core_types(void **state)
{
	sim_boot("alder-lake");
	expect("hybrid", "cpu_atom on CPUs 2-3", "taskset -pc 0-1 ");
	assert_int_equal(checkup->core_type_count, 2);
	assert_int_equal(checkup->core_types[0].counters, 8);
	assert_int_equal(checkup->core_types[1].counters, 6);
}

static void test_governor(void **state)
{
	sim_boot("zen");
	for (int cpu = 0; cpu < SIM_CPUS; cpu++)
		sim_write_file("performance", CPUS "/cpu%d/cpufreq/scaling_governor", cpu);
	assert_null(find("governor"));
	sim_write_file("powersave", CPUS "/cpu1/cpufreq/scaling_governor");
	sim_write_file("powersave", CPUS "/cpu3/cpufreq/scaling_governor");
	expect("governor", "powersave on CPUs 1,3", "echo performance");
	assert_int_equal(find("governor")->topic, STEADY_TOPIC_TIMING);
}

static void test_idle_states(void **state)
{
	sim_boot("zen");
	sim_write_file("2", CPUS "/cpu2/cpuidle/state0/latency");
	assert_null(find("deep-idle"));
	sim_write_file("133", CPUS "/cpu2/cpuidle/state1/latency");
	sim_write_file("C6", CPUS "/cpu2/cpuidle/state1/name");
	expect("deep-idle", "C6, takes 133 us", "/dev/cpu_dma_latency");
	sim_write_file("1", CPUS "/cpu2/cpuidle/state1/disable");
	assert_null(find("deep-idle"));
}

static void test_smt_and_isolation(void **state)
{
	sim_boot("kaby-lake");
	expect("smt", "SMT is on", "smt/control");
	expect("no-isolation", "none of the 4", "AllowedCPUs=0-2");
	sim_write_file("3", CPUS "/isolated");
	assert_null(find("no-isolation"));
}

static void test_kernel_update_that_halves_the_counters_fails_the_events(void **state)
{
	const char *events = "PAPI_LD_INS,PAPI_SR_INS,PAPI_L1_DCM";

	sim_boot("haswell");
	examine_events(events, PMU_OPTIONS());
	assert_true(checkup->events_in_full);
	assert_int_equal(release(state), 0);
	sim_boot("haswell-erratum");
	examine_events(events, PMU_OPTIONS());
	assert_false(checkup->events_in_full);
	assert_int_equal(checkup->event_count, 3);
	assert_int_equal(checkup->events[2].status, STEADY_ESTIMATED);
}

static void test_unknown_event_is_an_error(void **state)
{
	struct steady_error error;

	sim_boot("zen");
	assert_null(steady_doctor("instructons", NULL, &error));
	assert_string_equal(error.cause, "unknown-event");
}

int main(void)
{
#define TEST(name) cmocka_unit_test_teardown(name, release)
	const struct CMUnitTest tests[] = {
		TEST(test_sound_machine_has_none_of_the_findings),
		TEST(test_no_pmu),
		TEST(test_forbidden_events_do_not_hide_that_there_is_no_pmu),
		TEST(test_pmu_that_fails_the_known_answer),
		TEST(test_zen_that_runs_ahead_of_locks),
		TEST(test_pmu_that_counts_too_much),
		TEST(test_absent_small_cores_are_no_finding),
		TEST(test_refusal_that_is_neither_paranoia_nor_seccomp),
		TEST(test_refusal_by_a_security_module),
		TEST(test_counters_that_others_hold),
		TEST(test_watchdog_only_when_it_holds_a_counter),
		TEST(test_ht_erratum),
		TEST(test_core_types),
		TEST(test_governor),
		TEST(test_idle_states),
		TEST(test_smt_and_isolation),
		TEST(test_kernel_update_that_halves_the_counters_fails_the_events),
		TEST(test_unknown_event_is_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
