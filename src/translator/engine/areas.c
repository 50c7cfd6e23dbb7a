#include "translator/engine/areas.h"

#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/hooks.h"
#include "translator/engine/maps.h"
#include "translator/engine/originals.h"
#include "translator/engine/rseq.h"
#include "translator/engine/sites.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/text.h"
#include "translator/engine/write_traps.h"

#define PROBES_KEPT 1024

uint64_t areas_generation = 1;
bool areas_all_volatile;

static struct area *areas; /* sorted, and not overlapping */
static size_t area_count, capacity;
static uint64_t erasures;

/* Return: the index of the first area that ends after @address. */
static size_t search(uintptr_t address)
{
	size_t low = 0, high = area_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (areas[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool insert(size_t index, struct area area)
{
	if (area_count == capacity) {
		size_t wanted = larger(64, 4 * capacity);
		struct area *fresh = memory_allocate(wanted * sizeof(area));

		if (!fresh)
			return false;
		bytes_copy(fresh, areas, area_count * sizeof(area));
		memory_free(areas, capacity * sizeof(area));
		areas = fresh;
		capacity = wanted;
	}
	for (size_t i = area_count++; i > index; i--)
		areas[i] = areas[i - 1];
	areas[index] = area;
	return true;
}

/* Return: the index of the first area from @address on, having cut any that lay across it. */
static size_t split(uintptr_t address)
{
	size_t index = search(address);

	if (index == area_count || areas[index].start >= address)
		return index;
	struct area upper = areas[index];

	upper.start = address;
	areas[index].end = address;
	if (!insert(index + 1, upper))
		cache_flush();
	return index + 1;
}

/* Return: the index at which an area for this range belongs. */
static size_t erase(uintptr_t start, uintptr_t end)
{
	size_t first = split(start), last = split(end);

	if (first < last) {
		erasures++;
		for (size_t i = last; i < area_count; i++)
			areas[first + i - last] = areas[i];
		area_count -= last - first;
	}
	return first;
}

const struct area *areas_from(uintptr_t address)
{
	size_t index = search(address);

	return index < area_count ? &areas[index] : NULL;
}

struct area *areas_known(uintptr_t address)
{
	size_t index = search(address);

	return index < area_count && areas[index].start <= address ? &areas[index] : NULL;
}

static bool is_readable(uintptr_t page)
{
	static struct readable_page {
		uintptr_t page;
		uint64_t made_at;
	} probes[PROBES_KEPT];
	struct readable_page *probe = &probes[page / SMALLEST_PAGE % PROBES_KEPT];
	uint64_t now = areas_generation + erasures;

	if (probe->page == page && probe->made_at == now)
		return true;
	if (!user_readable((void *)page, 1))
		return false;
	*probe = (struct readable_page){ page, now };
	return true;
}

size_t areas_readable(uintptr_t start, size_t size)
{
	for (uintptr_t page = align_down(start, SMALLEST_PAGE); page < start + size;
	     page += SMALLEST_PAGE)
		if (!is_readable(page))
			return larger(page, start) - start;
	return size;
}

static void invalidate(const struct area *area, uintptr_t start, uintptr_t end)
{
	if (area->module_end) {
		cache_invalidate(area->module_start, area->module_end);
		originals_forget(area->module_start, area->module_end);
	} else {
		cache_invalidate(larger(start, area->start), smaller(end, area->end));
	}
}

void areas_discard_code(uintptr_t start, uintptr_t end)
{
	for (size_t i = search(start); i < area_count && areas[i].start < end; i++)
		if (areas[i].executable)
			invalidate(&areas[i], start, end);
}

void areas_forget(uintptr_t start, uintptr_t end)
{
	if (start >= end)
		return;
	if (end == UINTPTR_MAX)
		traps_release(start, end); /* they are forgotten, but still mapped */
	areas_discard_code(start, end);
	rseq_forget(start, end);
	hooks_forget(start, end);
	erase(start, end);
}

/* A runtime names its generated code in a file that goes by the process's number. */
static uint32_t generated_object(void)
{
	char name[sizeof(OBJECT_GENERATED_PREFIX) + TEXT_NUMBER_SIZE];

	text_append(text_append_number(text_append(name, OBJECT_GENERATED_PREFIX), sys(SYS_getpid)),
		    "]");
	return sites_object(engine.sites, name);
}

static struct area named(struct area area, const char *path)
{
	bool generated = !path || (path[0] != '/' && !text_equal(path, OBJECT_VDSO));

	if (generated)
		area.base = 0;
	if (engine.sites)
		area.object = generated ? generated_object() : sites_object(engine.sites, path);
	return area;
}

void areas_add(const struct area *area, bool from_file, const char *path)
{
	struct area added = named(*area, path);

	if (from_file && !area->writable && !area->shared) {
		added.module_start = area->start;
		added.module_end = area->end;
	}
	areas_discard_code(area->start, area->end);
	uintptr_t kept_end = snapshot_note_code(area->start, area->end, &added);
	size_t index = erase(area->start, area->end);

	/* The rest is a module of its own, so that its removal leaves the loaded code alone. */
	if (kept_end && kept_end < added.end) {
		struct area rest = added;

		rest.start = rest.module_start = added.end = added.module_end = kept_end;
		rest.handlers = HANDLERS_UNKNOWN;
		insert(index, rest);
	}
	insert(index, added);
	hooks_add(area, path);
}

void areas_protect(uintptr_t start, uintptr_t end, int protection)
{
	bool executable = protection & PROT_EXEC, writable = protection & PROT_WRITE;

	if (start >= end)
		return;
	if (engine.regions) {
		/* Code that the program has once reprotected may be patched again, unseen. */
		areas_forget(start, end);
		return;
	}
	if (executable)
		snapshot_note_code(start, end, NULL);
	for (size_t i = split(start), last = split(end); i < last; i++) {
		if (areas[i].executable && (!executable || writable != areas[i].writable)) {
			invalidate(&areas[i], start, end);
			areas[i].module_end = 0;
		}
		areas[i].executable = executable;
		areas[i].writable = writable;
		areas[i].trapped = false;
	}
}

void areas_trap(uintptr_t start, uintptr_t end)
{
	areas_protect(start, end, PROT_READ | PROT_EXEC);
	areas[search(start)].trapped = true;
}

/* The kernel merges mappings, so take only the part that says nothing about other areas. */
static void record(uintptr_t pc, struct area *area)
{
	const struct area *outdated = areas_known(pc);

	if (outdated)
		erase(outdated->start, outdated->end);
	size_t index = search(pc);

	if (index > 0)
		area->start = larger(area->start, areas[index - 1].end);
	if (index < area_count)
		area->end = smaller(area->end, areas[index].start);
	insert(index, *area);
}

bool areas_find(uintptr_t pc, struct area *area)
{
	const struct area *known = areas_known(pc);

	if (known && (!known->seen_at || known->seen_at == areas_generation)) {
		*area = *known;
		return area->executable;
	}
	const char *path = maps_find(pc, area);

	if (!area->executable)
		return false;
	area->seen_at = engine.regions ? areas_generation : 0;
	*area = named(*area, path);
	record(pc, area);
	return true;
}

void areas_abandon(void)
{
	areas = NULL;
	area_count = capacity = 0;
}
