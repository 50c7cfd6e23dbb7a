/* The translator's interface on an architecture that has no translator. */
#include "translator/translator.h"

#include <errno.h>

static const struct translator_gap no_translator = {
	.cause = "no-translator",
	.detail = "steadycount has no translator for this architecture",
	.remedy = "count on a machine with hardware counters, or on x86-64 or arm64",
};

__thread uint64_t translator_epoch;

const struct translator_gap *translator_unavailable(void)
{
	return &no_translator;
}

bool translator_outer_request(struct translator_request *request)
{
	return false;
}

bool translator_is_outer(void)
{
	return false;
}

struct translator_region *translator_region_open(const struct translator_request *request,
						 struct translator_gap *why)
{
	*why = no_translator;
	return NULL;
}

struct translator_run *translator_run_open(const struct translator_request *request,
					   struct translator_gap *why)
{
	*why = no_translator;
	return NULL;
}

const char *translator_stable_cpu(void)
{
	return "native";
}

/* Nothing opens, so nothing below is reached. */
void translator_region_close(struct translator_region *region)
{
}
void translator_region_stop(struct translator_region *region)
{
}
void translator_region_reset(struct translator_region *region)
{
}
void translator_region_resume(struct translator_region *region)
{
}
void translator_region_pause(struct translator_region *region)
{
}
void translator_region_read(struct translator_region *region, struct translator_result *result)
{
}
void translator_run_close(struct translator_run *run)
{
}
int translator_run_exec(struct translator_run *run, const char *path, char *const argv[],
			char *const envp[])
{
	return -ENOSYS;
}
void translator_run_read(struct translator_run *run, struct translator_result *result)
{
}
void translator_run_finish(struct translator_run *run)
{
}

unsigned translator_run_unfixed(const struct translator_run *run)
{
	return 0;
}

unsigned translator_run_variations(const struct translator_run *run)
{
	return 0;
}
void translator_run_rows(struct translator_run *run,
			 void (*visit)(const struct translator_row *row, void *context),
			 void *context)
{
}
size_t translator_run_spans(const struct translator_run *run, const struct translator_span **spans)
{
	return 0;
}
bool translator_profile_visit(const struct translator_profile *profile,
			      translator_node_visitor *visit, void *context)
{
	return false;
}
