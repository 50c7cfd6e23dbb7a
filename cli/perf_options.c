#include "perf_options.h"

#include <stdlib.h>
#include <string.h>

#include "render/draft.h"

int perf_choose_format(struct cli_call *call, struct perf_options *perf)
{
	if (!!perf->separator + perf->json + (call->view.format != CLI_TABLE) > 1)
		return cli_usage_error(call, "choose one output format");
	if (perf->separator && strcmp(perf->separator, "\\t") == 0)
		perf->separator = "\t";
	if (perf_form(perf))
		call->view.format = perf->json ? CLI_JSON : CLI_PERF_COLUMNS;
	return 0;
}

char *perf_detailed_events(const struct perf_options *perf, const char *events,
			   const struct steady_options *options, size_t *named)
{
	static const struct {
		size_t level;
		const char *name;
	} details[] = {
		{ 1, "L1-dcache-loads" },
		{ 1, "L1-dcache-load-misses" },
		{ 1, "LLC-loads" },
		{ 1, "LLC-load-misses" },
		{ 2, "L1-icache-loads" },
		{ 2, "L1-icache-load-misses" },
		{ 2, "dTLB-loads" },
		{ 2, "dTLB-load-misses" },
		{ 2, "iTLB-loads" },
		{ 2, "iTLB-load-misses" },
		{ 3, "L1-dcache-prefetches" },
		{ 3, "L1-dcache-prefetch-misses" },
	};
	/* If this fails, so will the open that counts, which then says why. */
	struct steady_set *set = steady_open(events, options, NULL);
	struct steady_reading reading;
	struct draft draft;
	FILE *list = draft_open(&draft);

	*named = events ? steady_size(set) : 0;
	fputs(events ?: (set ? "" : "task-clock"), list);
	for (size_t i = 0; !events && set && steady_forecast(set, i, &reading) == 0; i++)
		fprintf(list, "%s%s", i ? "," : "", reading.event);
	for (size_t i = 0; i < sizeof(details) / sizeof(*details); i++)
		if (details[i].level <= perf->details.count &&
		    steady_read(set, details[i].name, &reading) < 0)
			fprintf(list, ",%s", details[i].name);
	steady_close(set);
	return draft_close(&draft);
}
