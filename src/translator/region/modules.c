/*
 * Code that the dynamic linker has loaded does not verify itself as it runs. Instead each region
 * starts and ends by asking the linker what has come and gone, and by looking for patches.
 */
#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/maps.h"
#include "translator/engine/originals.h"
#include "translator/region/access.h"
#include "translator/region/regions.h"

#include <link.h>
#include <pthread.h>
#include <time.h>

#define FORK_TIMEOUT 2	    /* seconds */
#define COMPARISON_COST 500 /* of a page, in instructions that could run in that time */
#define LEAST_THRESHOLD 128 /* starts, after which translating afresh has been the cheaper way */

extern char __libc_single_threaded __attribute__((weak)); /* since glibc 2.32 */

struct refresh {
	bool all; /* modules are to be added */
	bool starting;
	uint64_t instructions;
};

/*
 * libc does not free the linker's lock in a forked child, so a fork waits for this one. Refreshes
 * share it, since one may be made by a thread that already holds the linker's.
 */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static __thread INITIAL_EXEC bool locked_for_fork;
static unsigned long long loads_seen, unloads_seen;

static void add_segment(const struct dl_phdr_info *module, const Elf64_Phdr *segment)
{
	uintptr_t address = module->dlpi_addr + segment->p_vaddr;
	struct area area = { .start = align_down(address, page_size),
			     .end = align_up(address + segment->p_memsz, page_size),
			     .base = address - segment->p_offset,
			     .executable = true,
			     .writable = segment->p_flags & PF_W };
	struct area mapping;

	lock_take(&engine.lock);
	const struct area *known = areas_known(area.start);

	/* The linker's name for a module may be empty, or relative to a folder since left. */
	if (!known || known->seen_at)
		areas_add(&area, true, engine.sites ? maps_find(address, &mapping) : NULL);
	lock_release(&engine.lock);
}

static int add_module(struct dl_phdr_info *module, size_t size, void *unused)
{
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			add_segment(module, segment);
	}
	return 0;
}

/*
 * A page that has been patched, unmapped or made writable is looked up afresh, and its code
 * verifies itself from then on. A region that is running may have missed the patch.
 */
static void forget_changed_pages(bool starting)
{
	/* During a region, the engine sees all that a lone thread does to its mappings. */
	bool all_mapped = !starting && &__libc_single_threaded && __libc_single_threaded;
	struct access_survey survey;

	access_begin(&survey, all_mapped ? 0 : original_count);
	for (size_t i = original_count; i; i = smaller(i - 1, original_count)) {
		uintptr_t page = originals[i - 1].page;
		uintptr_t start = align_down(page, page_size);

		if (all_mapped || access_can_read(&survey, page)) {
			if (original_differs(&originals[i - 1]))
				engine_doubt(own_thread, ESCAPE_CODE_CHANGED);
			else if (!starting || !access_can_write(&survey, page))
				continue;
		}
		areas_forget(start, start + page_size);
		originals_forget(start, start + page_size);
	}
	access_end(&survey);
}

/*
 * Small regions would spend most of their time on those checks. So after many in a row their code
 * is translated again to verify itself, which takes no system call, until a large region comes.
 * Each such change waits twice as long as the last.
 */
static void choose_way_of_checking(uint64_t instructions)
{
	static uint64_t small_in_a_row, threshold = LEAST_THRESHOLD, volatile_starts, cost_avoided;
	uint64_t cost = access_cost(original_count) + original_count * COMPARISON_COST;

	volatile_starts -= volatile_starts != 0;
	small_in_a_row = instructions < cost ? small_in_a_row + 1 : 0;
	if (small_in_a_row == threshold) {
		volatile_starts = threshold / 16;
		cost_avoided = cost;
		threshold *= 2;
		cache_flush();
	} else if (cost_avoided && instructions > 2 * cost_avoided) {
		volatile_starts = cost_avoided = 0;
		threshold = larger(threshold / 2, LEAST_THRESHOLD);
		cache_flush();
	}
	areas_all_volatile = volatile_starts;
}

/* The linker unmaps nothing during this call. */
static int check_known_code(struct dl_phdr_info *first, size_t size, void *argument)
{
	struct refresh *refresh = argument;

	lock_take(&engine.lock);
	forget_changed_pages(refresh->starting);
	if (refresh->starting) {
		/* Another module may have come and gone at any of the known addresses. */
		refresh->all |= first->dlpi_subs != unloads_seen;
		if (refresh->all)
			areas_forget(0, UINTPTR_MAX);
		choose_way_of_checking(refresh->instructions);
		refresh->all |= first->dlpi_adds != loads_seen;
		loads_seen = first->dlpi_adds;
		unloads_seen = first->dlpi_subs;
	}
	lock_release(&engine.lock);
	return 1;
}

/* It gives up at last, as a refresh may be waiting for a thread that is waiting for this fork. */
void modules_before_fork(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += FORK_TIMEOUT;
	locked_for_fork = pthread_rwlock_clockwrlock(&lock, CLOCK_MONOTONIC, &deadline) == 0;
}

void modules_in_parent(void)
{
	if (locked_for_fork)
		pthread_rwlock_unlock(&lock);
}

void modules_in_child(void)
{
	lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static void visit_modules(struct refresh refresh)
{
	pthread_rwlock_rdlock(&lock);
	dl_iterate_phdr(check_known_code, &refresh);
	if (refresh.all)
		dl_iterate_phdr(add_module, NULL);
	pthread_rwlock_unlock(&lock);
}

void modules_refresh(bool all, uint64_t instructions)
{
	visit_modules((struct refresh){ all, true, instructions });
}

void modules_check(void)
{
	if (LOAD(original_count))
		visit_modules((struct refresh){ 0 });
}
