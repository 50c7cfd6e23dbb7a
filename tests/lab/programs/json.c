/* json FILE KEY...: print the value at that path. A number indexes a list, and # is its length. */
#include <stdio.h>
#include <string.h>

#include "json/document.h"

static const struct json *element(const struct json *list, unsigned long index)
{
	json_for_each (item, list, JSON_LIST) {
		if (!index--)
			return item;
	}
	return NULL;
}

/* Leave out the indentation, and the space after each key. */
static void print_on_one_line(const struct json *value)
{
	for (const char *at = value->text; at < value->text + value->size; at++) {
		if (*at == '\n')
			at += strspn(at + 1, " ");
		else if (*at != ' ' || strncmp(at - 2, "\":", 2) != 0)
			putchar(*at);
	}
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct document document = { .path = argc > 1 ? argv[1] : "" };
	const struct json *value;
	bool more;

	if (document_read(&document, NULL) == 0)
		document_parse(&document, JSON_MAX_DEPTH, &more, NULL);
	value = document.root;
	for (int i = 2; i < argc && value; i++) {
		if (strcmp(argv[i], "#") == 0)
			return printf("%u\n", value->count) < 0;
		value = value->type == JSON_LIST ? element(value, strtoul(argv[i], NULL, 10))
						 : json_get(value, argv[i]);
	}
	if (!value) {
		fputs("json: no such file or value\n", stderr);
		return 1;
	}
	if (value->type == JSON_LIST || value->type == JSON_OBJECT)
		print_on_one_line(value);
	else
		puts(value->text);
	return 0;
}
