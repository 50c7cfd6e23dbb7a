/* A time in words, such as "12.3 us". */
#ifndef BASE_DURATION_H
#define BASE_DURATION_H

#include <stdio.h>

struct duration {
	char text[32];
};

static inline struct duration duration(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct duration words;
	int unit = 0;

	for (; ns >= 999.5 && unit < 3; unit++)
		ns /= 1000;

	int decimals = unit == 0 || ns >= 99.95 ? 0 : ns >= 9.995 ? 1 : 2;

	(void)snprintf(words.text, sizeof(words.text), "%.*f %s", decimals, ns, units[unit]);
	return words;
}

#endif
