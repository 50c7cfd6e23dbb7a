#include "render/text.h"

#include <inttypes.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "render/message.h"

#define DIGITS "0123456789"
#define SHELL_SAFE "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS "%+,-./:=@_"
#define LAST_CHARACTER 0x10ffff

static struct short_text group_digits(const char *number)
{
	struct short_text grouped;
	char *next = grouped.text;

	if (*number == '-')
		*next++ = *number++;
	for (size_t left = strspn(number, DIGITS); left > 0; left--) {
		*next++ = *number++;
		if (left > 1 && left % 3 == 1)
			*next++ = ',';
	}
	memcpy(next, number, strlen(number) + 1);
	return grouped;
}

struct short_text text_count(uint64_t value)
{
	char number[32];

	snprintf(number, sizeof(number), "%" PRIu64, value);
	return group_digits(number);
}

struct short_text text_decimal(double value, int places)
{
	char number[32];

	if (snprintf(number, sizeof(number), "%.*f", places, value) >= (int)sizeof(number))
		snprintf(number, sizeof(number), "%.3g", value);
	return group_digits(number);
}

struct short_text text_duration(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct short_text duration;
	double value = (double)ns;
	int unit = 0, places;

	for (; value >= 999.5 && unit < 3; unit++)
		value /= 1000;
	places = unit == 0 ? 0 : (value < 9.995) + (value < 99.95);
	snprintf(duration.text, sizeof(duration.text), "%.40s %s", text_decimal(value, places).text,
		 units[unit]);
	return duration;
}

/* Loaded at the first byte that is not ASCII. Without it, such bytes count as invalid. */
static locale_t utf8(void)
{
	static locale_t locale;

	if (!locale)
		locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	return locale;
}

/* Return: the bytes in the character at @text, or 0; @columns is negative unless it prints. */
static size_t decode(const char *text, int *columns)
{
	mbstate_t state = { 0 };
	wchar_t character;
	locale_t before;
	size_t length;

	if ((unsigned char)*text < 0x80) {
		*columns = *text >= ' ' && *text <= '~' ? 1 : -1;
		return 1;
	}
	before = uselocale(utf8());
	length = mbrtowc(&character, text, strnlen(text, 4), &state);
	if (length > 4 || character > LAST_CHARACTER)
		length = 0;
	*columns = length ? wcwidth(character) : -1;
	uselocale(before);
	return length;
}

size_t text_character(const char *text)
{
	int columns;

	return decode(text, &columns);
}

/* Measure the text up to @end, and write it unless @out is NULL. */
static int put(FILE *out, const char *text, const char *end)
{
	int width = 0, columns;

	while (text < end) {
		size_t length = decode(text, &columns);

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

static void write_quoted(FILE *out, const char *word)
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
	char *text = NULL;
	size_t size;
	FILE *out = cli_need(open_memstream(&text, &size));

	for (size_t i = 0; argv[i]; i++) {
		if (i)
			fputc(' ', out);
		if (*argv[i] && !argv[i][strspn(argv[i], SHELL_SAFE)])
			fputs(argv[i], out);
		else
			write_quoted(out, argv[i]);
	}
	fclose(out);
	return cli_need(text);
}
