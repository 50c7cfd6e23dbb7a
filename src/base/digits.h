/* Counts as text, whatever the locale, and without the cost of printf. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <stdint.h>
#include <string.h>

/* Returned by value, so that digits(n).text can be an argument. */
struct digits {
	char text[32];
};

/* Return: "1234567". */
static inline struct digits plain_digits(uint64_t value)
{
	struct digits plain = { "" };
	char *end = plain.text + 1;

	for (uint64_t rest = value; (rest /= 10);)
		end++;
	for (; end > plain.text; value /= 10)
		*--end = (char)('0' + value % 10);
	return plain;
}

/* Return: "1,234,567". */
static inline struct digits digits(uint64_t value)
{
	struct digits plain = plain_digits(value), grouped = { "" };
	char *end = grouped.text;

	for (size_t i = 0, count = strlen(plain.text); i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*end++ = ',';
		*end++ = plain.text[i];
	}
	return grouped;
}

#endif
