#include "cores_show.h"

#include "output.h"
#include "render/cores.h"
#include "tools/cores/schema.h"

static int judge_deadline(const struct result *result)
{
	bool whole = result->call_count;

	for (size_t i = 0; i < result->shown.core_count; i++)
		whole &= !result->cores[i]->shown.overflow;
	if (result->misses || whole)
		return result->misses ? CLI_OVER_LIMIT : CLI_OK;
	return cli_fail(CLI_UNMEASURED, "calls that were not recorded may have missed the "
					"deadline; give the probe room for all");
}

int cores_show(const struct view *view, struct steady_cores *cores, const char *html,
	       uint64_t deadline_ns)
{
	struct result *result = (struct result *)cores;
	struct draft page;

	if (deadline_ns)
		result_set_deadline(result, deadline_ns);
	if (view->format == CLI_JSON)
		cores_write_json(view->out, cores);
	else if (view->format == CLI_CSV)
		samples_write_csv(view->out, result);
	else
		cores_write_text(view, cores);
	if (html)
		cores_write_html(draft_open(&page), cores);
	if (html && cli_file_write(html, &page, FILE_TRANSIENT))
		return CLI_UNMEASURED;
	return deadline_ns ? judge_deadline(result) : CLI_OK;
}
