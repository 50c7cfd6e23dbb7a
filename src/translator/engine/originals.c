#include "translator/engine/originals.h"

#define LINE_SIZE (LINE_WORDS * sizeof(uint64_t))
#define FIRST_CAPACITY 4096

struct original *originals;
size_t original_count;

static size_t capacity;
/* Where each line's copy was last put. Lines that share an entry may be kept twice. */
static uint32_t places[1 << 15];

static bool grow(void)
{
	size_t wanted = larger(FIRST_CAPACITY, 2 * capacity), size = sizeof(*originals);
	long memory = originals ? sys(SYS_mremap, originals, capacity * size, wanted * size,
				      MREMAP_MAYMOVE)
				: (long)memory_allocate(wanted * size);

	if (!memory || sys_failed(memory))
		return false;
	originals = (struct original *)memory;
	capacity = wanted;
	return true;
}

static uint32_t *place_of(const uint64_t *line)
{
	return &places[(uintptr_t)line / LINE_SIZE % ARRAY_SIZE(places)];
}

static void append(const uint64_t *line, const uint64_t *words)
{
	struct original *original = &originals[original_count];

	*place_of(line) = original_count++;
	original->line = line;
	for (int i = 0; i < LINE_WORDS; i++)
		original->words[i] = words[i];
}

bool originals_keep(uintptr_t start, uintptr_t end)
{
	for (uintptr_t address = align_down(start, LINE_SIZE); address < end;
	     address += LINE_SIZE) {
		const uint64_t *line = (const uint64_t *)address;
		size_t place = *place_of(line);

		if (place < original_count && originals[place].line == line)
			continue;
		if (original_count == capacity && !grow())
			return false;
		append(line, line);
	}
	return true;
}

void originals_forget(uintptr_t start, uintptr_t end)
{
	size_t count = original_count;

	original_count = 0;
	for (size_t i = 0; i < count; i++)
		if ((uintptr_t)originals[i].line - start >= end - start)
			append(originals[i].line, originals[i].words);
}

void originals_abandon(void)
{
	originals = NULL;
	original_count = capacity = 0;
}
