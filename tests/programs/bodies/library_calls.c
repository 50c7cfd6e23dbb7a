/* Callbacks, jump tables, vector string functions and floating point, in the C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right)
{
	return *(const int *)left - *(const int *)right;
}

int body(void)
{
	/* String functions take other paths near the end of a page. */
	static _Alignas(4096) char text[256];
	int numbers[50];

	for (int i = 0; i < 50; i++)
		numbers[i] = i * 37 % 50;
	qsort(numbers, 50, sizeof(*numbers), compare);
	snprintf(text, sizeof(text), "%d %#x %.3f %s", numbers[49], numbers[16], numbers[1] / 8.0,
		 "end");
	return strcmp(text, "49 0x10 0.125 end") != 0;
}
