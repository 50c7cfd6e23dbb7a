/* Numbers and prose for people. Nothing here depends on the locale. */
#ifndef CLI_RENDER_TEXT_H
#define CLI_RENDER_TEXT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Returned by value, so that text_count(n).text can be an argument. */
struct short_text {
	char text[48];
};

enum text_style {
	TEXT_PLAIN,
	TEXT_BOLD,
	TEXT_DIM,
	TEXT_RED,
	TEXT_GREEN,
	TEXT_YELLOW,
};

struct short_text text_count(uint64_t value);		  /* "1,234,567" */
struct short_text text_decimal(double value, int places); /* "1,234.57" */
struct short_text text_duration(uint64_t ns);		  /* "870 ns", "1.25 ms" */

/* Write @text with each control character and invalid byte as "?", so that it stays text. */
void text_write(FILE *out, const char *text);
/* As above, in @style if @colour is set. */
void text_write_styled(FILE *out, const char *text, enum text_style style, bool colour);
/* The columns that text_write() would fill. */
int text_width(const char *text);
/*
 * Write a paragraph that starts at @column, and end the line. Further lines are indented by
 * @indent. A @width of 0 means no wrapping.
 */
void text_wrap(FILE *out, const char *text, int column, int indent, int width);

/* Whether TERM says that the terminal takes no escape sequences. */
bool text_terminal_is_dumb(void);

const char *text_skip_spaces(const char *text);

/* Write @word between single quotes, for a shell. */
void text_write_quoted(FILE *out, const char *word);
/* Return: @argv as a shell would need it, to free(). */
char *text_command(char *const argv[]);

#endif
