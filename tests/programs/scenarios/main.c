/*
 * scenarios                        list them, as JSON
 * scenarios NAME [ARGUMENT...]     run one; it may leave files in the working directory
 * scenarios --region NAME          run one in a region, and check the count
 * scenarios --region-threads NAME  the same, counting the threads that it starts
 */
#include <limits.h>
#include <sys/resource.h>

#include "scenario.h"

extern const struct scenario *const __start_scenarios[], *const __stop_scenarios[];

char program_path[PATH_MAX];
char **arguments;

static void list(void)
{
	static const char *const kinds[] = { "anywhere", "no-region", "own-regions", "helper" };

	for (const struct scenario *const *at = __start_scenarios; at < __stop_scenarios; at++) {
		const struct scenario *scenario = *at;

		printf("{\"name\": \"%s\", \"kind\": \"%s\", \"units\": %d, \"threads\": %d, "
		       "\"slack\": %d, \"status\": %d, \"escapes\": \"%s\", \"unit\": %ld}\n",
		       scenario->name, kinds[scenario->kind],
		       scenario->own + scenario->threads + scenario->elsewhere, scenario->threads,
		       scenario->slack, scenario->status, scenario->escapes ?: "", UNIT);
	}
}

static const struct scenario *find(const char *name)
{
	for (const struct scenario *const *at = __start_scenarios; at < __stop_scenarios; at++)
		if (strcmp((*at)->name, name) == 0)
			return *at;
	FAIL("no scenario is called %s", name);
}

static void run_in_region(const struct scenario *scenario, bool threads)
{
	struct steady_set *set = open_instructions(threads);

	CHECK(steady_start(set) == 0);
	scenario->run();
	CHECK(steady_stop(set) == 0);
	check_units(set, scenario->own + (threads ? scenario->threads : 0), scenario->slack,
		    scenario->leaves);
	steady_close(set);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		list();
		return 0;
	}
	bool region = argc > 2 && argv[1][0] == '-';
	const struct scenario *scenario = find(argv[1 + region]);

	CHECK(readlink("/proc/self/exe", program_path, sizeof(program_path) - 1) > 0);
	CHECK(setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0);
	arguments = argv + 2 + region;
	if (scenario->prepare)
		scenario->prepare();
	if (region)
		run_in_region(scenario, strcmp(argv[1], "--region-threads") == 0);
	else
		scenario->run();
	return 0;
}
