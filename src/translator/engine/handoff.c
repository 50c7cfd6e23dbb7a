#include "translator/engine/handoff.h"

#include "translator/engine/limits.h"
#include "translator/engine/text.h"

#define LIMIT_WORDS (MEMORY_LIMITS * sizeof(struct memory_limit) / sizeof(word))

/* A limit and a BPF instruction each take one. */
typedef uint64_t word __attribute__((may_alias));

size_t handoff_size(const struct filter *filter)
{
	size_t words = LIMIT_WORDS + 1;

	for (; filter; filter = filter->outer)
		words += 1 + filter->length;
	return words * TEXT_NUMBER_SIZE;
}

static char *write_words(char *text, const void *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		text = text_append(text_append_number(text, ((const word *)words)[i]), ",");
	return text;
}

static void read_words(const char **text, void *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		((word *)words)[i] = text_take_number(text, 10);
}

char *handoff_write(char *text, const struct filter *filter)
{
	text = write_words(text, memory_limits, LIMIT_WORDS);
	for (; filter; filter = filter->outer)
		text = write_words(write_words(text, &filter->length, 1), filter->code,
				   filter->length);
	return text_append(text, "0,");
}

bool handoff_read(const char **text, const struct filter **filter)
{
	bool whole = true;

	read_words(text, memory_limits, LIMIT_WORDS);
	for (size_t length; (length = text_take_number(text, 10));) {
		struct filter *copy = filter_create(length);

		if (copy) {
			read_words(text, copy->code, length);
			filter_obey(copy);
			*filter = copy;
			filter = &copy->outer;
		}
		for (whole &= copy != NULL; !copy && length; length--)
			text_take_number(text, 10);
	}
	return whole;
}
