/* steady_cores_run(), and the pieces beneath it that have a known answer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/cores/machine.h"
#include "tools/cores/summary.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct tally {
	atomic_int setups[CPU_SETSIZE], calls[CPU_SETSIZE], early;
};

static int count_setup(void *argument, struct steady_error *error)
{
	((struct tally *)argument)->setups[sched_getcpu()]++;
	return 0;
}

static void count_call(void *argument)
{
	struct tally *tally = argument;

	tally->early += !tally->setups[sched_getcpu()];
	tally->calls[sched_getcpu()]++;
}

static void check_run(unsigned flags)
{
	const struct steady_cores_options options = {
		.size = sizeof(options),
		.setup = count_setup,
		.flags = flags,
		.rounds = 2,
		.calls = 10,
	};
	struct tally tally = { 0 };
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);

	struct steady_cores *cores = steady_cores_run(count_call, &tally, &options, NULL);

	sched_getaffinity(0, sizeof(after), &after);
	assert_true(CPU_EQUAL(&before, &after));
	assert_non_null(cores);
	assert_int_equal(cores->core_count, CPU_COUNT(&before));
	for (size_t i = 0; i < cores->core_count; i++) {
		const struct steady_core *core = steady_cores_core(cores, i);
		size_t first = steady_core_calls(core, STEADY_PHASE_FIRST)->count;
		size_t warm = steady_core_calls(core, STEADY_PHASE_WARM)->count;
		bool fresh = flags & STEADY_CORES_FRESH;

		assert_true(warm >= 20 && warm % 20 == 0);
		assert_int_equal(first, fresh ? warm / 10 : 1);
		assert_int_equal(tally.setups[core->cpu], !fresh);
		assert_int_equal(tally.calls[core->cpu], fresh ? 0 : first + warm);
		assert_null(steady_core_calls(core, STEADY_PHASE_IDLE));
	}
	assert_int_equal(tally.early, 0);
	steady_cores_free(cores);
}

static void test_every_call_in_this_process_is_a_sample(void **state)
{
	check_run(0);
	check_run(STEADY_CORES_TOGETHER);
}

static void test_fresh_calls_leave_this_process_alone(void **state)
{
	check_run(STEADY_CORES_FRESH);
	(void)signal(SIGCHLD, SIG_IGN);
	check_run(STEADY_CORES_FRESH | STEADY_CORES_TOGETHER);
	(void)signal(SIGCHLD, SIG_DFL);
}

static int fail_once(void *argument, struct steady_error *error)
{
	return ((struct tally *)argument)->early++ == 0;
}

static void test_failed_setup_ends_the_run_and_restores_affinity(void **state)
{
	const struct steady_cores_options options = {
		.size = sizeof(options),
		.setup = fail_once,
		.flags = STEADY_CORES_TOGETHER,
	};
	struct tally tally = { 0 };
	struct steady_error error;
	cpu_set_t before, after;

	sched_getaffinity(0, sizeof(before), &before);
	assert_null(steady_cores_run(count_call, &tally, &options, &error));
	assert_string_equal(error.cause, "setup-failed");
	sched_getaffinity(0, sizeof(after), &after);
	assert_true(CPU_EQUAL(&before, &after));
}

static void die_in_a_child(void *parent)
{
	if (getpid() != *(pid_t *)parent)
		kill(getpid(), SIGKILL);
}

static void test_failed_experiment_costs_only_its_evidence(void **state)
{
	const struct steady_cores_options options = { .size = sizeof(options), .calls = 3 };
	pid_t parent = getpid();
	struct steady_cores *cores = steady_cores_run(die_in_a_child, &parent, &options, NULL);

	assert_non_null(cores);
	assert_null(steady_core_calls(steady_cores_core(cores, 0), STEADY_PHASE_EVICTED));
	steady_cores_free(cores);
}

static void test_interrupts_are_summed_down_one_column(void **state)
{
	const char *table = "           CPU0       CPU2       CPU12\n"
			    "  1:          1         20        300   IO-APIC   1-edge      i8042\n"
			    "LOC:       4000      50000     600000   Local timer interrupts\n"
			    "ERR:          7\n";

	assert_int_equal(interrupts_of_cpu(table, 0), 4001);
	assert_int_equal(interrupts_of_cpu(table, 12), 600300);
	assert_true(interrupts_of_cpu(table, 1) == STEADY_UNKNOWN);
}

static int by_value(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void test_quantiles_agree_with_sorting(void **state)
{
	uint64_t values[101], sorted[101];
	unsigned seed = 6;

	for (int rank = 0; rank <= 100; rank++) {
		for (int i = 0; i <= 100; i++)
			values[i] = sorted[i] = rand_r(&seed) % (1 + 3 * rank);
		qsort(sorted, 101, sizeof(*sorted), by_value);
		assert_int_equal(quantile(values, 101, rank / 100.0), sorted[rank]);
	}
}

static void (*loaded)(void *argument);

static int load_function(void *argument, struct steady_error *error)
{
	loaded = argument ? count_call : NULL;
	return 0;
}

static void test_setup_may_supply_the_function(void **state)
{
	const struct steady_cores_options options = {
		.size = sizeof(options),
		.setup = load_function,
		.flags = STEADY_CORES_NO_EXPERIMENTS,
		.calls = 3,
		.loaded_function = &loaded,
	};
	struct tally tally = { 0 };
	struct steady_error error;
	struct steady_cores *cores = steady_cores_run(NULL, &tally, &options, NULL);
	const struct steady_core *core;

	assert_non_null(cores);
	core = steady_cores_core(cores, 0);
	assert_int_equal(tally.calls[core->cpu],
			 1 + steady_core_calls(core, STEADY_PHASE_WARM)->count);
	steady_cores_free(cores);
	assert_null(steady_cores_run(NULL, NULL, &options, &error));
	assert_string_equal(error.cause, "setup-failed");
	assert_null(steady_cores_run(NULL, NULL, NULL, &error));
	assert_string_equal(error.cause, "bad-options");
}

static uint64_t fact(const struct steady_fact *facts, const char *name)
{
	while (facts->name && strcmp(facts->name, name) != 0)
		facts++;
	assert_non_null(facts->name);
	return facts->value;
}

/* The column of text makes the reader start again, at the place where it began. */
static void test_samples_are_read_from_the_rest_of_a_stream(void **state)
{
	char text[] = "a first line that is not theirs\n"
		      "# run,fill,reference_hz,2000\n"
		      "# core,4,,capacity,512\n"
		      "# idle_state,4,C6,latency_us,90\n"
		      "cpu,ns,step\n4,900,open\n4,30,\n4,20,close\n",
	     line[64], written[512] = "";
	FILE *in = fmemopen(text, strlen(text), "r"),
	     *out = fmemopen(written, sizeof(written), "w");
	const struct steady_core *core;
	struct steady_cores *cores;

	assert_non_null(fgets(line, sizeof(line), in));
	cores = steady_cores_read(in, "text", NULL);
	assert_non_null(cores);
	core = steady_cores_core(cores, 0);
	assert_int_equal(fact(cores->facts, "reference_hz"), 2000);
	assert_int_equal(fact(core->facts, "capacity"), 512);
	assert_int_equal(fact(core->facts, "fault_ns"), STEADY_UNKNOWN);
	assert_int_equal(fact(steady_core_idle_state(core, 0)->facts, "latency_us"), 90);
	assert_int_equal(steady_core_calls(core, STEADY_PHASE_WARM)->samples[1]->ns, 20);
	assert_null(steady_cores_label(cores, 1));
	assert_string_equal(steady_cores_label(cores, 2), "close");
	assert_null(steady_cores_label(cores, 3));
	assert_int_equal(steady_cores_write_csv(cores, out), 0);
	fclose(out);
	assert_string_equal(
		strchr(written, '\n'),
		"\n4,first,,,900,,,,,,open\n4,warm,,,30,,,,,,\n4,warm,,,20,,,,,,close\n");
	fclose(in);
	steady_cores_free(cores);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_every_call_in_this_process_is_a_sample),
		cmocka_unit_test(test_fresh_calls_leave_this_process_alone),
		cmocka_unit_test(test_failed_setup_ends_the_run_and_restores_affinity),
		cmocka_unit_test(test_failed_experiment_costs_only_its_evidence),
		cmocka_unit_test(test_setup_may_supply_the_function),
		cmocka_unit_test(test_samples_are_read_from_the_rest_of_a_stream),
		cmocka_unit_test(test_interrupts_are_summed_down_one_column),
		cmocka_unit_test(test_quantiles_agree_with_sorting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
