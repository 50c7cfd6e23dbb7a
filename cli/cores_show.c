#include "cores_show.h"

#include "output.h"
#include "render/cores.h"

static int judge_deadline(const struct steady_cores *cores, uint64_t deadline_ns)
{
	bool all_recorded = cores_call_count(cores);

	if (cores_all_misses(cores, deadline_ns))
		return CLI_OVER_LIMIT;
	for (size_t i = 0; i < cores->core_count; i++)
		all_recorded &= !steady_cores_core(cores, i)->overflow;
	if (all_recorded)
		return CLI_OK;
	return cli_fail(CLI_UNMEASURED, "calls that were not recorded may have missed the "
					"deadline; give the probe room for all");
}

int cores_show(const struct view *view, const struct steady_cores *cores, const char *html,
	       uint64_t deadline_ns)
{
	struct draft page;

	if (view->format == CLI_JSON)
		cores_write_json(view->out, cores, deadline_ns);
	else if (view->format == CLI_CSV)
		steady_cores_write_csv(cores, view->out);
	else
		cores_write_text(view, cores, deadline_ns);
	if (html)
		cores_write_html(draft_open(&page), cores, deadline_ns);
	if (html && cli_file_write(html, &page, FILE_TRANSIENT))
		return CLI_UNMEASURED;
	return deadline_ns ? judge_deadline(cores, deadline_ns) : CLI_OK;
}
