/* Text that is gathered in memory. Running out of that ends the program. */
#ifndef CLI_RENDER_DRAFT_H
#define CLI_RENDER_DRAFT_H

#include <stdio.h>

struct draft {
	FILE *out;
	char *text;
	size_t size; /* known once it is closed */
};

/* Return: the stream to write to. */
FILE *draft_open(struct draft *draft);
/* Return: the text, to free(). */
char *draft_close(struct draft *draft);
/* Return: the text that printf() would write, to free(). */
char *draft_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
