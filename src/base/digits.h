/* Counts for people to read, whatever the locale. */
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
	char plain[24];
	struct digits grouped = { "" };
	char *end = grouped.text;

	for (int i = 0, count = sprintf(plain, "%" PRIu64, value); i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*end++ = ',';
		*end++ = plain[i];
	}
	return grouped;
}

#endif
