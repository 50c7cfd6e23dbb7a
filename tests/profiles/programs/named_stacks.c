/*
 * Usage: named_stacks flamegraph|folded|callgrind|only:NAME STACKS [EARLIER_STACKS]
 * Each line of a file is "INSTRUCTIONS ALLOCATIONS CALLS", and then frames, all divided by tabs.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <steadycount/profile.h>
#include <string.h>

#define MAX_DEPTH 5000

static struct steady_profile *read_stacks(const char *path)
{
	static const char *const events[] = { "instructions", "allocations" };
	static struct steady_frame_name frames[MAX_DEPTH];
	struct steady_profile *profile = steady_profile_new_events(events, 2, true);
	FILE *file = fopen(path, "r");
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0) {
		char *rest = strtok(line, "\n");
		uint64_t numbers[3];
		size_t depth = 0;

		for (int i = 0; i < 3; i++)
			numbers[i] = strtoull(strsep(&rest, "\t"), NULL, 10);
		while (rest && depth < MAX_DEPTH)
			frames[depth++] =
				(struct steady_frame_name){ strsep(&rest, "\t"), "/app", false };
		if (steady_profile_add_stack(profile, NULL, frames, depth, numbers[2], numbers))
			abort();
	}
	free(line);
	fclose(file);
	return profile;
}

static int write_only(struct steady_profile *profile, const char *function)
{
	struct steady_error error;
	struct steady_profile *part = steady_profile_only(profile, function, &error);

	if (part)
		steady_profile_write_folded(part, 0, stdout);
	else
		printf("%s: %s\n", error.cause, error.message);
	steady_profile_free(part);
	return 0;
}

int main(int argc, char **argv)
{
	struct steady_profile *profile = read_stacks(argv[2]);
	struct steady_flamegraph_options page = { .size = sizeof(page),
						  .title = getenv("TITLE"),
						  .before =
							  argc > 3 ? read_stacks(argv[3]) : NULL };
	int ret;

	if (strcmp(argv[1], "flamegraph") == 0)
		ret = steady_profile_write_flamegraph(profile, &page, stdout);
	else if (strcmp(argv[1], "folded") == 0)
		ret = steady_profile_write_folded(profile, 0, stdout);
	else if (strcmp(argv[1], "callgrind") == 0)
		ret = steady_profile_write_callgrind(profile, NULL, stdout);
	else
		ret = write_only(profile, argv[1] + strlen("only:"));
	steady_profile_free(profile);
	steady_profile_free(page.before);
	return -ret;
}
