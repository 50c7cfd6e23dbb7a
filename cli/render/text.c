#include "render/text.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/digits.h"
#include "base/duration.h"
#include "base/utf8.h"
#include "render/draft.h"

#define SHELL_SAFE "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_"
#define LARGEST_GROUPED 1e19 /* fits 64 bits */

struct short_text text_count(uint64_t value)
{
	struct short_text count;

	stpcpy(count.text, digits(value).text);
	return count;
}

struct short_text text_decimal(double value, int places)
{
	struct short_text decimal;
	char number[32], *fraction;
	uint64_t whole;

	if (!(fabs(value) < LARGEST_GROUPED)) {
		snprintf(decimal.text, sizeof(decimal.text), "%.3g", value);
		return decimal;
	}
	snprintf(number, sizeof(number), "%.*f", places, fabs(value));
	whole = strtoull(number, &fraction, 10);
	stpcpy(stpcpy(stpcpy(decimal.text, value < 0 ? "-" : ""), digits(whole).text), fraction);
	return decimal;
}

struct short_text text_duration(uint64_t ns)
{
	struct short_text words;

	stpcpy(words.text, duration((double)ns).text);
	return words;
}

/* Return: the columns that @character fills, or -1 unless it prints. */
static int columns_of(wchar_t character)
{
	static locale_t utf8; /* loaded at the first character that is not ASCII */
	locale_t before;
	int columns;

	if (character < 0x80)
		return character >= ' ' && character <= '~' ? 1 : -1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	before = uselocale(utf8);
	columns = wcwidth(character);
	uselocale(before);
	return columns;
}

/* Measure the text up to @end, and write it unless @out is NULL. */
static int put(FILE *out, const char *text, const char *end)
{
	int width = 0;

	while (text < end) {
		wchar_t character;
		size_t length = utf8_decode(text, &character);
		int columns = length ? columns_of(character) : -1;

		if (out && (columns < 0 || length == 1))
			putc_unlocked(columns < 0 ? '?' : *text, out);
		else if (out)
			fwrite(text, 1, length, out);
		width += columns < 0 ? 1 : columns;
		text += length ? length : 1;
	}
	return width;
}

void text_write(FILE *out, const char *text)
{
	put(out, text, text + strlen(text));
}

int text_width(const char *text)
{
	return put(NULL, text, text + strlen(text));
}

void text_write_styled(FILE *out, const char *text, enum text_style style, bool colour)
{
	static const int codes[] = { [TEXT_BOLD] = 1,
				     [TEXT_DIM] = 2,
				     [TEXT_RED] = 31,
				     [TEXT_GREEN] = 32,
				     [TEXT_YELLOW] = 33 };
	bool styled = colour && style != TEXT_PLAIN && *text;

	if (styled)
		fprintf(out, "\033[%dm", codes[style]);
	text_write(out, text);
	if (styled)
		fputs("\033[0m", out);
}

void text_wrap(FILE *out, const char *text, int column, int indent, int width)
{
	for (bool first = true; *text; first = false) {
		const char *word = text + strspn(text, " "), *end = word + strcspn(word, " ");

		if (width && !first && column + put(NULL, text, end) > width) {
			fprintf(out, "\n%*s", indent, "");
			column = indent;
			text = word;
		}
		column += put(out, text, end);
		text = end;
	}
	fputc('\n', out);
}

bool text_terminal_is_dumb(void)
{
	return strcmp(getenv("TERM") ?: "", "dumb") == 0;
}

const char *text_skip_spaces(const char *text)
{
	return text + strspn(text, " \t\n\v\f\r");
}

void text_write_quoted(FILE *out, const char *word)
{
	fputc('\'', out);
	for (; *word; word++) {
		if (*word == '\'')
			fputs("'\\'", out);
		fputc(*word, out);
	}
	fputc('\'', out);
}

char *text_command(char *const argv[])
{
	struct draft draft;
	FILE *out = draft_open(&draft);

	for (size_t i = 0; argv[i]; i++) {
		if (i)
			fputc(' ', out);
		if (*argv[i] && !argv[i][strspn(argv[i], SHELL_SAFE)])
			fputs(argv[i], out);
		else
			text_write_quoted(out, argv[i]);
	}
	return draft_close(&draft);
}
