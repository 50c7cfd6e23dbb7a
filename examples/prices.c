/* Adds up a list of prices. With -DREGRESSED it gives the same sum, but copies each line first. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long parse_price(const char *line)
{
#ifdef REGRESSED
	char *copy = strdup(line);
	long price = copy ? strtol(copy, NULL, 10) : 0;

	free(copy);
	return price;
#else
	return strtol(line, NULL, 10);
#endif
}

int main(void)
{
	static const char *const lines[] = { "350 tea", "1299 coffee", "80 sugar" };
	long sum = 0;

	for (int i = 0; i < 30000; i++)
		sum += parse_price(lines[i % 3]);
	return sum != 10000L * (350 + 1299 + 80);
}
