#include "base/spelling.h"

#include <string.h>
#include <sys/param.h>

static int fold(char letter)
{
	if (strchr("_ .:", letter))
		return '-';
	return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

size_t edit_distance(const char *a, const char *b)
{
	int a_length = (int)strnlen(a, SPELLING_LENGTH),
	    b_length = (int)strnlen(b, SPELLING_LENGTH);
	int rows[3][SPELLING_LENGTH + 1] = { 0 };

	for (int i = 0; i <= a_length; i++) {
		int *row = rows[i % 3], *above = rows[(i + 2) % 3], *earlier = rows[(i + 1) % 3];

		for (int j = 0; j <= b_length; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN(MIN(above[j], row[j - 1]) + 1,
				     above[j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
			if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
			    fold(a[i - 2]) == fold(b[j - 1]))
				row[j] = MIN(row[j], earlier[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}
