/* Counting threads and children on the kernels that misreport their times. */
#include "sim/naive.h"

#define CHILDREN 10
#define CHILD_NS (20 * MILLISECOND)
#define FOUR "branch-misses,branch-misses,branch-misses,branch-misses,"
#define TWO_GROUPS "branches," FOUR FOUR "task-clock"

static const struct {
	const char *release;
	unsigned quirks;
} kernels[] = {
	{ "6.1.170", SIM_EXIT_LOSES_TIME | SIM_TWO_CONTEXTS },
	{ "6.1.197", SIM_TWO_CONTEXTS },
	{ "5.14.0-427.el9", SIM_EXIT_LOSES_TIME },
	{ "6.8.0", SIM_EXIT_LOSES_TIME },
	{ "6.15.0", 0 },
};

/* The children take turns on the first @cpus CPUs. */
static struct steady_set *count_children(size_t kernel, const char *events, int cpus, int children,
					 uint64_t ns)
{
	struct steady_set *set;

	sim_boot("alder-lake");
	sim_set_kernel(kernels[kernel].release, kernels[kernel].quirks);
	set = must_open(events, PMU_OPTIONS(.threads = true));
	steady_start(set);
	for (int i = 0; i < children; i++)
		sim_child(i % cpus, ns);
	steady_stop(set);
	return set;
}

static void test_an_event_that_never_ran_in_a_child_forgets_the_child(void **state)
{
	struct perf_event_attr attr = naive_attr(SIM_ATOM_TYPE, 0xc0);
	int naive;

	sim_boot("alder-lake");
	sim_set_kernel(kernels[0].release, kernels[0].quirks);
	attr.inherit = 1;
	naive = host_perf_open(&attr, 0, -1, -1, 0);
	sim_child(0, CHILD_NS);
	assert_true(naive_read(naive).enabled < CHILD_NS / 100);
}

static void test_half_a_count_is_never_called_counted(void **state)
{
	const uint64_t truth = EXPECTED(SIM_BRANCHES, CHILDREN * CHILD_NS);

	for (size_t kernel = 0; kernel < LENGTH(kernels); kernel++) {
		for (int cpus = 1; cpus <= SIM_CPUS; cpus += SIM_CPUS - 1) {
			struct steady_set *set =
				count_children(kernel, TWO_GROUPS, cpus, CHILDREN, CHILD_NS);

			assert_near(must_read(set, 0, STEADY_ESTIMATED).value, truth, 2);
			steady_close(set);
		}
	}
}

static void test_many_short_children_are_counted_in_full(void **state)
{
	const char *const lists[] = { "instructions,cycles", "instructions:D" };

	for (size_t kernel = 0; kernel < LENGTH(kernels); kernel++) {
		for (size_t i = 0; i < LENGTH(lists); i++) {
			struct steady_set *set =
				count_children(kernel, lists[i], SIM_CPUS, 300, 102400);

			assert_int_equal(must_count(set, 0), 300 * 102400);
			steady_close(set);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_an_event_that_never_ran_in_a_child_forgets_the_child),
		cmocka_unit_test(test_half_a_count_is_never_called_counted),
		cmocka_unit_test(test_many_short_children_are_counted_in_full),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
