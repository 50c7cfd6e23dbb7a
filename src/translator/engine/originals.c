#include "translator/engine/originals.h"

#include <linux/futex.h>

#define LINE_SIZE (LINE_WORDS * sizeof(uint64_t))
#define FIRST_CAPACITY 16

struct original *originals;
size_t original_count;

static size_t capacity;
/* Where each page's copy was last put. Pages that share an entry may be kept twice. */
static uint32_t places[1 << 13];

/* The kernel is asked to "or" the first word with 0, and to wake nobody. */
bool page_is_writable(uintptr_t page)
{
	static int unused;

	return !sys_failed(sys(SYS_futex, &unused, FUTEX_WAKE_OP, 0, 0, page,
			       FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)));
}

static void copy_line(struct original *original, const uint64_t *words, size_t line)
{
	for (size_t i = line * LINE_WORDS; i < (line + 1) * LINE_WORDS; i++)
		original->words[i] = words[i];
	original->lines |= 1ULL << line;
}

static void move(struct original *to, const struct original *from)
{
	to->page = from->page;
	to->lines = 0;
	for (uint64_t lines = from->lines; lines; lines &= lines - 1)
		copy_line(to, from->words, __builtin_ctzll(lines));
}

static bool grow(void)
{
	size_t wanted = larger(FIRST_CAPACITY, 2 * capacity);
	struct original *fresh = memory_allocate(wanted * sizeof(*fresh));

	if (!fresh)
		return false;
	for (size_t i = 0; i < original_count; i++)
		move(&fresh[i], &originals[i]);
	memory_free(originals, capacity * sizeof(*fresh));
	originals = fresh;
	capacity = wanted;
	return true;
}

static uint32_t *place_of(uintptr_t page)
{
	return &places[page / SMALLEST_PAGE % ARRAY_SIZE(places)];
}

static struct original *original_of(uintptr_t page)
{
	uint32_t *place = place_of(page);

	if (*place < original_count && originals[*place].page == page)
		return &originals[*place];
	if (page_is_writable(page) || (original_count == capacity && !grow()))
		return NULL;
	struct original *original = &originals[ *place = original_count++];

	original->page = page;
	original->lines = 0;
	return original;
}

bool originals_keep(uintptr_t start, uintptr_t end)
{
	for (uintptr_t at = align_down(start, LINE_SIZE); at < end; at += LINE_SIZE) {
		struct original *original = original_of(align_down(at, SMALLEST_PAGE));
		size_t line = at % SMALLEST_PAGE / LINE_SIZE;

		if (!original)
			return false;
		if (!(original->lines >> line & 1))
			copy_line(original, (const uint64_t *)original->page, line);
	}
	return true;
}

void originals_forget(uintptr_t start, uintptr_t end)
{
	for (size_t i = original_count; i--;) {
		if (originals[i].page - start >= end - start || i == --original_count)
			continue;
		move(&originals[i], &originals[original_count]);
		*place_of(originals[i].page) = i;
	}
}

void originals_abandon(void)
{
	originals = NULL;
	original_count = capacity = 0;
}
