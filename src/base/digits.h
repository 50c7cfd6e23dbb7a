/* Counts as text, whatever the locale. */
#ifndef BASE_DIGITS_H
#define BASE_DIGITS_H

#include <inttypes.h>
#include <stdio.h>

/* Returned by value, so that digits(n).text can be an argument. */
struct digits {
	char text[32];
};

/* Return: "1,234,567". */
static inline struct digits digits(uint64_t value)
{
	struct digits plain, grouped = { "" };
	char *end = grouped.text;
	int count = snprintf(plain.text, sizeof(plain.text), "%" PRIu64, value);

	for (int i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*end++ = ',';
		*end++ = plain.text[i];
	}
	return grouped;
}

#endif
