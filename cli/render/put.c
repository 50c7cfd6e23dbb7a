#include "render/put.h"

#include "base/digits.h"

void put_raw(FILE *out, const char *text)
{
	for (; *text; text++)
		putc_unlocked(*text, out);
}

void put_spaces(FILE *out, int count)
{
	for (; count > 0; count--)
		putc_unlocked(' ', out);
}

static void put_padded(FILE *out, uint64_t value, int width, char padding)
{
	struct digits plain = plain_digits(value);

	for (int count = (int)strlen(plain.text); width > count; width--)
		putc_unlocked(padding, out);
	put_raw(out, plain.text);
}

void put_count(FILE *out, uint64_t value, int width)
{
	put_padded(out, value, width, ' ');
}

void put_decimal(FILE *out, double value, int width, int places)
{
	uint64_t whole = value < (double)UINT64_MAX ? (uint64_t)value : UINT64_MAX;
	uint64_t scale = 1, fraction = 0;

	for (int i = 0; i < places; i++)
		scale *= 10;
	if (whole < UINT64_MAX)
		fraction = ((uint64_t)((value - (double)whole) * (double)(2 * scale)) + 1) / 2;
	put_count(out, whole + fraction / scale, width - places - 1);
	putc_unlocked('.', out);
	put_padded(out, fraction % scale, places, '0');
}
