#include "cores_show.h"

#include <stdlib.h>

#include "output.h"
#include "render/cores.h"

static int write_page(const struct steady_cores *cores, const char *path)
{
	char *page = NULL;
	size_t size = 0;
	FILE *out = cli_need(open_memstream(&page, &size));

	cores_write_html(out, cores);
	if (fclose(out))
		cli_need(NULL);

	int status = cli_file_write(path, page, size);

	free(page);
	return status;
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
