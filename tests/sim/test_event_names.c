/* Event lists, as people write them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "events/catalogue.h"
#include "events/metrics.h"
#include "sim/naive.h"

static struct event_list list;

static const struct event *parse(const char *text)
{
	struct steady_error error;

	event_list_free(&list);
	if (event_list_parse(text, &list, &error))
		fail_msg("%s: %s", text, error.message);
	return list.events;
}

static void expect_error(const char *text, const char *cause, const char *words)
{
	struct steady_error error;

	event_list_free(&list);
	assert_int_equal(event_list_parse(text, &list, &error), -EINVAL);
	assert_string_equal(error.cause, cause);
	if (!strstr(error.message, words) && !strstr(error.remedy, words))
		fail_msg("no '%s' in: %s; %s", words, error.message, error.remedy);
	assert_null(list.events);
}

static int boot(void **state)
{
	sim_boot("kaby-lake");
	return 0;
}

static void test_case_and_stray_spaces_change_nothing(void **state)
{
	const struct event *events = parse(
		"\xef\xbb\xbf Instructions ,, CYCLES : U,\tCPU / Event = 0XC4 , UMASK=1 / ,\r\n");

	assert_int_equal(list.count, 3);
	assert_string_equal(events[0].name, "Instructions");
	assert_int_equal(events[0].flow, TRANSLATOR_INSTRUCTIONS);
	assert_string_equal(events[1].id, "cycles");
	assert_int_equal(events[2].terms[0].codes[0].config, 0x01c4);
}

static void test_groups_pass_their_modifiers_on(void **state)
{
	const struct event *events = parse("{cycles:u, instructions}:k,cs,{r1,cpu/event=2,inv/}");

	assert_string_equal(events[0].name, "cycles:uk");
	assert_string_equal(events[1].name, "instructions:k");
	assert_int_equal(events[1].flow, EVENT_FLOW_NONE);
	for (int i = 0; i < 5; i++)
		assert_int_equal(events[i].group, ((int[]){ 0, 0, -1, 1, 1 })[i]);
}

static void test_only_hardware_events_default_to_user_mode(void **state)
{
	const struct event *events = parse("cycles,page-faults,duration_time");

	assert_int_equal(events[0].modes, EVENT_USER);
	assert_int_equal(events[1].modes, EVENT_USER | EVENT_KERNEL | EVENT_HYPERVISOR);
	assert_int_equal(events[2].kind, EVENT_WALL_TIME);
	assert_string_equal(events[2].unit, "ns");
}

static void test_events_are_found_by_any_of_their_names(void **state)
{
	parse("cycles:k,PAPI_TOT_CYC,cs,cpu/event=1,name='mine'/");
	assert_int_equal(event_list_find(&list, " Cycles:K"), 0);
	assert_int_equal(event_list_find(&list, "cpu-cycles:u"), 1);
	assert_int_equal(event_list_find(&list, "context-switches"), 2);
	assert_int_equal(event_list_find(&list, "mine"), 3);
	assert_int_equal(event_list_find(&list, "cycles:uk"), -1);
}

static void test_unknown_names_get_near_matches(void **state)
{
	expect_error("cycles,instrucitons", "unknown-event", "did you mean instructions?");
	expect_error("page_faults:u", "unknown-event", "did you mean page-faults?");
	expect_error("instr", "unknown-event", "instructions");
	expect_error("PAPI_TOT_INST", "unknown-event", "PAPI_TOT_INS");
	expect_error("cycles instructions", "unknown-event", "commas");
	expect_error("cpu/evnt=1/", "unknown-event", "'evnt'");
}

static void test_malformed_lists_name_their_fault(void **state)
{
	expect_error(" , ", "bad-event-list", "empty");
	expect_error("{cycles", "bad-event-list", "never closed");
	expect_error("cycles}", "bad-event-list", "closes no group");
	expect_error("{cycles,{cs}}", "bad-event-list", "inside another");
	expect_error("{cycles} cs", "bad-event-list", "only modifiers");
	expect_error("cycles:x", "bad-event-list", "'x' is not a modifier");
	expect_error("cpu/event=1", "bad-event-list", "pmu/terms/");
	expect_error("cpu/event=0x100/", "unknown-event", "too large");
	expect_error("cpu/event=-1/", "unknown-event", "number");
	expect_error("r10000000000000000", "unknown-event", "r1000");
}

static void test_limits_are_stated(void **state)
{
	char text[3 * (EVENTS_MAX + 1) + 1] = "";

	for (int i = 0; i < EVENTS_MAX; i++)
		memcpy(text + 3 * i, "cs,", 4);
	parse(text);
	memcpy(text + 3 * EVENTS_MAX, "cs", 3);
	expect_error(text, "bad-event-list", "1024");
	memset(text, 'x', sizeof(text) - 1);
	expect_error(text, "bad-event-list", "255");
}

static void test_known_names_that_a_machine_lacks_have_a_cause(void **state)
{
	sim_boot("no-pmu");
	parse("instructions,LLC-loads,r1a8,cpu/event=1/,cpu_atom/cycles/,PAPI_L1_TCM");
	for (int i = 0; i < list.count; i++)
		assert_string_equal(list.events[i].cause, "no-pmu");
	assert_int_equal(list.events[0].flow, TRANSLATOR_INSTRUCTIONS);
	sim_boot("zen");
	assert_string_equal(parse("PAPI_LST_INS")->cause, "unsupported-event");
	assert_int_equal(parse("PAPI_TLB_DM")->term_count, 1);
	assert_string_equal(parse("uncore_imc_0/event=1/")->cause, "unsupported-event");
}

static void test_unknown_model_gets_no_guessed_code(void **state)
{
	sim_write_file("future_lake", PMUS_DIRECTORY "/cpu/caps/pmu_name");
	assert_int_equal(parse("conditional-branches")->term_count, 0);
	assert_int_equal(parse("branches")->term_count, 1);
}

static void test_hybrid_event_has_a_code_for_each_kind_of_core(void **state)
{
	const struct event *events;

	sim_boot("alder-lake");
	events = parse("instructions,conditional-branches,cpu_atom/cycles/,slots");
	assert_int_equal(events[0].terms[0].codes[0].config, 4ULL << 32 | 1);
	assert_int_equal(events[0].terms[0].codes[1].config, (uint64_t)SIM_ATOM_TYPE << 32 | 1);
	assert_int_equal(events[1].terms[0].codes[0].config, 0x11c4);
	assert_int_equal(events[1].terms[0].codes[1].config, 0x7ec4);
	assert_true(events[2].one_core_type && !events[2].terms[0].codes[0].valid);
	assert_null(events[2].cause);
	assert_true(!events[3].one_core_type && !events[3].terms[0].codes[1].valid);
	assert_string_equal(events[3].cause, "unsupported-event");
}

static void test_arm_pmu_is_believed_about_what_it_lacks(void **state)
{
	sim_boot("no-pmu");
	sim_write_file("8", PMUS_DIRECTORY "/armv8_pmuv3/type");
	sim_write_file("0-3", PMUS_DIRECTORY "/armv8_pmuv3/cpus");
	sim_write_file("event=0x0008", PMUS_DIRECTORY "/armv8_pmuv3/events/inst_retired");
	for (int whole = 0; whole < 2; whole++) {
		assert_int_equal(parse("r8")->term_count, 1);
		assert_int_equal(parse("r21")->term_count, 0);
		assert_int_equal(parse("rc2")->term_count, whole);
		assert_int_equal(parse("L1-dcache-stores")->term_count, whole);
		sim_write_file("event=0x0004", PMUS_DIRECTORY "/armv8_pmuv3/events/l1d_cache");
	}
}

static void test_device_event_keeps_its_cpus(void **state)
{
	sim_write_file("12", PMUS_DIRECTORY "/power/type");
	sim_write_file("0,2", PMUS_DIRECTORY "/power/cpumask");
	sim_write_file("config:0-7", PMUS_DIRECTORY "/power/format/event");
	sim_write_file("event=0x02", PMUS_DIRECTORY "/power/events/energy-pkg");
	assert_int_equal(parse("power/energy-pkg/")->kind, EVENT_DEVICE);
	assert_int_equal(list.events->terms[0].codes[0].type, 12);
	assert_int_equal(list.events->terms[0].codes[0].config, 2);
	assert_int_equal(cpus_count(&list.events->devices[0].cpus), 2);
}

static void test_meaning_depends_on_the_vendor(void **state)
{
	char text[128];

	assert_non_null(strstr(event_meaning(parse("cache-misses"), text, sizeof(text)), "last"));
	sim_boot("zen");
	assert_non_null(
		strstr(event_meaning(parse("cache-misses"), text, sizeof(text)), "level 2"));
}

static void parse_entry(const struct catalogue_entry *entry, void *count)
{
	parse(entry->name);
	if (*entry->alias)
		assert_int_equal(event_list_find(&list, entry->alias), 0);
	++*(int *)count;
}

static void test_every_name_in_the_catalogue_parses(void **state)
{
	int count = 0;

	catalogue_visit(CATALOGUE_ALL, parse_entry, &count);
	assert_true(count > 80);
}

static void test_metrics_pair_events_that_cover_the_same_work(void **state)
{
	struct metric_match matches[6];

	parse("cycles:k,PAPI_TOT_INS,cycles,branch-misses,branches:k");
	assert_int_equal(metrics_match(&list, matches), 1);
	assert_string_equal(matches[0].metric->name, "ipc");
	assert_int_equal(matches[0].denominator, 2);
	sim_boot("alder-lake");
	parse("cpu_atom/instructions/,cycles,cpu_core/cycles/,cpu_atom/cycles/,task-clock");
	assert_int_equal(metrics_match(&list, matches), 2);
	assert_int_equal(matches[0].denominator, 3);
	assert_string_equal(matches[1].metric->name, "user-ghz");
	parse("cycles:k,cycles:uk,task-clock,instructions:ukG");
	assert_int_equal(metrics_match(&list, matches), 1);
	assert_string_equal(matches[0].metric->name, "ghz");
}

static void test_metric_inherits_the_worst_status(void **state)
{
	const struct metric percent = { .scale = 100 };
	struct steady_reading part = { .value = 1 }, whole = { .value = 4 };
	double value;

	whole.status = STEADY_ESTIMATED;
	assert_int_equal(metric_compute(&percent, &part, &whole, &value), STEADY_ESTIMATED);
	assert_true(value == 25);
	part.status = STEADY_PARTIAL;
	assert_int_equal(metric_compute(&percent, &part, &whole, &value), STEADY_PARTIAL);
	whole.value = 0;
	assert_int_equal(metric_compute(&percent, &part, &whole, &value), STEADY_MISSING);
}

#define TEST(name) cmocka_unit_test_setup(test_##name, boot)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(case_and_stray_spaces_change_nothing),
		TEST(groups_pass_their_modifiers_on),
		TEST(only_hardware_events_default_to_user_mode),
		TEST(events_are_found_by_any_of_their_names),
		TEST(unknown_names_get_near_matches),
		TEST(malformed_lists_name_their_fault),
		TEST(limits_are_stated),
		TEST(known_names_that_a_machine_lacks_have_a_cause),
		TEST(unknown_model_gets_no_guessed_code),
		TEST(hybrid_event_has_a_code_for_each_kind_of_core),
		TEST(arm_pmu_is_believed_about_what_it_lacks),
		TEST(device_event_keeps_its_cpus),
		TEST(meaning_depends_on_the_vendor),
		TEST(every_name_in_the_catalogue_parses),
		TEST(metrics_pair_events_that_cover_the_same_work),
		TEST(metric_inherits_the_worst_status),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
