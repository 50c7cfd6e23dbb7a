#include "translator/launcher/harness.h"

#include "base/settle_heap.h"
#include "translator/engine/engine.h"
#include "translator/engine/hooks.h"
#include "translator/engine/text.h"
#include "translator/launcher/google_benchmark.h"
#include "translator/launcher/v8_seed.h"

#include <malloc.h>

#define ENOUGH_INSTRUCTIONS 1000000
#define MOST_ITERATIONS 1000

enum libc_function {
	MALLOC,
	FREE,
	TRIM,
	MALLINFO,
	SBRK,
	LIBC_FUNCTIONS
};

static const char *const libc_symbols[LIBC_FUNCTIONS] = {
	[MALLOC] = "__libc_malloc", [FREE] = "__libc_free", [TRIM] = "malloc_trim",
	[MALLINFO] = "mallinfo",    [SBRK] = "__sbrk",
};

/* Those of the program. The launcher has a libc and a heap of its own. */
static uintptr_t libc[LIBC_FUNCTIONS];

static unsigned note_symbol(const char *symbol, uintptr_t pc)
{
	for (int i = 0; i < LIBC_FUNCTIONS; i++)
		if (symbol[1] == libc_symbols[i][1] && text_equal(symbol, libc_symbols[i]))
			libc[i] = pc;
	return v8_seed_hooks(symbol, pc) ? V8_SEED_HOOK : google_benchmark_hook_for(symbol);
}

void harness_start(void)
{
	hooks_choose = note_symbol;
}

uint64_t harness_iterations(uint64_t instructions)
{
	uint64_t iterations = 1;

	while (iterations < MOST_ITERATIONS && iterations * instructions < ENOUGH_INSTRUCTIONS)
		iterations *= 10;
	return iterations;
}

static uintptr_t find_top(uintptr_t *size_of_heap)
{
	struct mallinfo heap = ((struct mallinfo(*)(void))libc[MALLINFO])();

	*size_of_heap = (unsigned)heap.arena; /* too small past 4 GiB, and then less is done */
	return ((uintptr_t(*)(intptr_t))libc[SBRK])(0) - (unsigned)heap.keepcost;
}

/*
 * This and what it calls run translated, on a thread of the program. The chunks are never given
 * back: each later benchmark would only have to take them all again.
 */
static void settle_programs_heap(void)
{
	static bool has_raised_thresholds;
	const struct heap_functions heap = { (void *(*)(size_t))libc[MALLOC],
					     (void (*)(void *))libc[FREE],
					     (int (*)(size_t))libc[TRIM], find_top };

	if (!has_raised_thresholds)
		raise_heap_thresholds(&heap);
	has_raised_thresholds = true;
	settle_heap(&heap);
}

/* Other allocators use some of these names too, so all must be from one file. */
uintptr_t harness_heap_settler(void)
{
	int together = 0;

	lock_take(&engine.lock);
	const struct area *area = areas_known(libc[MALLOC]);

	while (area && together < LIBC_FUNCTIONS && areas_known(libc[together]) == area)
		together++;
	lock_release(&engine.lock);
	return together == LIBC_FUNCTIONS ? (uintptr_t)settle_programs_heap : 0;
}
