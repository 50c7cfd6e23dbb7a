#include "translator/engine/text.h"

#include "translator/engine/sys.h"

void *bytes_copy(void *to, const void *from, size_t size)
{
	char *target = to;
	const char *source = from;

	if ((uintptr_t)to < (uintptr_t)from)
		for (size_t i = 0; i < size; i++)
			target[i] = source[i];
	else
		while (size--)
			target[size] = source[size];
	return to;
}

void *bytes_fill(void *to, int value, size_t size)
{
	while (size--)
		((char *)to)[size] = (char)value;
	return to;
}

size_t text_length(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

const char *text_after(const char *text, const char *prefix)
{
	while (*prefix)
		if (*text++ != *prefix++)
			return NULL;
	return text;
}

bool text_equal(const char *a, const char *b)
{
	const char *rest = text_after(a, b);

	return rest && !*rest;
}

const char *text_basename(const char *path)
{
	const char *name = path;

	for (; *path; path++)
		if (*path == '/')
			name = path + 1;
	return name;
}

void text_copy(char *to, const char *from, size_t size)
{
	while (--size && *from)
		*to++ = *from++;
	*to = '\0';
}

char *text_append(char *to, const char *from)
{
	while ((*to = *from++))
		to++;
	return to;
}

char *text_append_number(char *to, uint64_t number)
{
	if (number >= 10)
		to = text_append_number(to, number / 10);
	*to++ = (char)('0' + number % 10);
	*to = '\0';
	return to;
}

uint64_t text_take_number(const char **text, unsigned base)
{
	uint64_t number = 0;

	for (; **text; ++*text) {
		unsigned digit = **text >= 'a' ? **text - 'a' + 10 : **text - '0';

		if (digit >= base || (digit >= 10 && **text < 'a')) {
			++*text;
			break;
		}
		number = number * base + digit;
	}
	return number;
}
