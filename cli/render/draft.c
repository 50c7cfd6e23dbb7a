#include "render/draft.h"

#include <stdarg.h>
#include <stdbool.h>

#include "render/message.h"

FILE *draft_open(struct draft *draft)
{
	*draft = (struct draft){ 0 };
	draft->out = cli_need(open_memstream(&draft->text, &draft->size));
	return draft->out;
}

char *draft_close(struct draft *draft)
{
	bool failed = ferror(draft->out);

	return cli_need(fclose(draft->out) || failed ? NULL : draft->text);
}

char *draft_format(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return cli_need(length < 0 ? NULL : text);
}
