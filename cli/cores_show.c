#include "cores_show.h"

#include "output.h"
#include "render/cores.h"

static int write_page(const struct steady_cores *cores, const char *path)
{
	struct draft page;

	cores_write_html(draft_open(&page), cores);
	return cli_file_write(path, &page, FILE_TRANSIENT);
}

int cores_show(const struct view *view, const struct steady_cores *cores, const char *html)
{
	switch (view->format) {
	case CLI_JSON:
		cores_write_json(view->out, cores);
		break;
	case CLI_CSV:
		cores_write_csv(view->out, cores);
		break;
	default:
		cores_write_text(view, cores);
		break;
	}
	return html ? write_page(cores, html) : CLI_OK;
}
