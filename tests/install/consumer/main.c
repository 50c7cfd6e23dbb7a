/* Counts a region and a command, as a program outside the project would. */
#include <stdio.h>
#include <steadycount.h>
#ifdef WITH_PROFILES
#include <steadycount/profile.h>
#endif

#define TURNS 1000

/* The library has an inner function of this name, which must not clash in a static link. */
int error_set(const char *message)
{
	fprintf(stderr, "%s\n", message);
	return 1;
}

static uint64_t count_loop(struct steady_set *set, int turns)
{
	uint64_t count = 0;

	steady_start(set);
	for (volatile int i = 0; i < turns; i++)
		;
	steady_stop(set);
	steady_count(set, "instructions", &count);
	return count;
}

static int count_regions(struct steady_set *set)
{
	uint64_t counts[4];

	for (int i = 0; i < 4; i++) /* the first also binds symbols */
		counts[i] = count_loop(set, i * TURNS);
	if (counts[2] < counts[1] + TURNS || counts[3] - counts[2] != counts[2] - counts[1])
		return error_set("the count is not linear in the work");
	return 0;
}

static int count_command(struct steady_set *set)
{
	struct steady_error error;
	uint64_t count;

	if (steady_spawn(set, (char *[]){ "true", NULL }, NULL, NULL, &error) < 0)
		return error_set(error.message);
	if (steady_wait(set, NULL) < 0 || steady_count(set, "instructions", &count) < 0)
		return error_set("the command was not counted");
#ifdef WITH_PROFILES
	struct steady_profile *profile = steady_profile_of(set, &error);

	if (!profile || steady_profile_total(profile) != count)
		return error_set("the profile does not add up");
	steady_profile_free(profile);
#endif
	return 0;
}

static int with_set(enum steady_scope scope, int (*use)(struct steady_set *set))
{
	struct steady_options options = { .size = sizeof(options),
					  .source = STEADY_SOURCE_TRANSLATOR,
					  .scope = scope,
					  .profile = scope == STEADY_SCOPE_COMMAND };
	struct steady_error error;
	struct steady_set *set = steady_open("instructions", &options, &error);
	int failed = set ? use(set) : error_set(error.message);

	steady_close(set);
	return failed;
}

int main(void)
{
	return with_set(STEADY_SCOPE_THREAD, count_regions) ||
	       with_set(STEADY_SCOPE_COMMAND, count_command);
}
