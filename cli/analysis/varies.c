/* What a stable run had fixed, and what can still change its count. */
#include "analysis/run.h"

#include "render/draft.h"

static const struct {
	enum steady_variation bit;
	const char *word, *phrase;
} variations[] = {
	{ STEADY_SAW_THREADS, "threads", "started threads" },
	{ STEADY_SAW_CHILDREN, "children", "started other processes" },
	{ STEADY_SAW_SIGNALS, "signals", "handled signals" },
	{ STEADY_SAW_CLOCKS, "clocks", "read clocks" },
	{ STEADY_SAW_DATE, "date", "read the date" },
	{ STEADY_SAW_PROCESS_ID, "process-id", "saw the ID of a process or thread" },
	{ STEADY_SAW_MACHINE, "usage", "read the kernel's statistics" },
	{ STEADY_SAW_OUTSIDE, "outside", "took input or waited outside its turns" },
	{ STEADY_SAW_RANDOMNESS, "randomness", "read random bytes (--seed N fixes them)" },
};

#define VARIATION_COUNT (sizeof(variations) / sizeof(*variations))

void run_add_varies(json_t *stable, const struct stat_analysis *run, struct steady_set *set)
{
	const struct {
		const char *word;
		bool applies;
	} conditions[] = {
		{ "environment", true },
		{ "hash-seeds", true },
		{ "stack", true },
		{ "address-layout", true },
		{ "cpu", true },
		{ "turns", !run->real_timing },
		{ "clock", !run->real_timing },
		{ "machine", !run->real_timing },
		{ "randomness", run->seeded },
	};
	json_t *fixed = json_add_list(stable, "fixed"), *varies = json_add_list(stable, "varies");

	for (size_t i = 0; i < sizeof(conditions) / sizeof(*conditions); i++)
		if (conditions[i].applies)
			json_add_text(fixed, NULL, conditions[i].word);
	for (size_t i = 0; i < VARIATION_COUNT; i++)
		if (steady_unfixed(set) & variations[i].bit)
			json_add_text(varies, NULL, variations[i].word);
}

char *run_variations(struct steady_set *set)
{
	unsigned left = steady_unfixed(set);
	const char *separator = "The count may vary, as the command ";
	struct draft sentence;
	FILE *out;

	if (!left)
		return NULL;
	out = draft_open(&sentence);
	for (size_t i = 0; i < VARIATION_COUNT; i++) {
		if (left & variations[i].bit) {
			left &= ~variations[i].bit;
			fprintf(out, "%s%s", separator, variations[i].phrase);
			separator = left & (left - 1) ? ", " : " and ";
		}
	}
	fputc('.', out);
	return draft_close(&sentence);
}
