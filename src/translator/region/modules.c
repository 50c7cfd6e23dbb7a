/*
 * Code that the dynamic linker has loaded does not verify itself as it runs. Instead each region
 * starts by asking the linker what has come and gone, and by looking for patches.
 */
#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/maps.h"
#include "translator/engine/originals.h"
#include "translator/region/regions.h"

#include <link.h>
#include <pthread.h>
#include <time.h>

#define FEW_ORIGINALS 24 /* lines, which take about 40 ns to compare */
#define FORK_PATIENCE 2	 /* seconds */
#define LEAST_PATIENCE 2
#define STARTS_WORTH_A_FLUSH 1024 /* translating a line takes as long as so many comparisons */

struct refresh {
	bool all; /* modules are to be added */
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
		areas_add(&area, true, engine.profile ? maps_find(address, &mapping) : NULL);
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

/* A page that has been patched is looked up afresh, and its code verifies itself from then on. */
static void forget_patched_pages(void)
{
	for (size_t i = 0; i < original_count;) {
		uintptr_t page = align_down((uintptr_t)originals[i].line, page_size);

		if (!original_differs(&originals[i++]))
			continue;
		areas_forget(page, page + page_size);
		originals_forget(page, page + page_size);
		i = 0;
	}
}

/*
 * So that small regions do not keep paying for the code of an earlier, large one. If that code soon
 * comes back, the next flush waits twice as long.
 */
static void shed_unused_code(uint64_t instructions)
{
	static uint64_t small_in_a_row, cheap_starts, patience = LEAST_PATIENCE;

	if (original_count <= FEW_ORIGINALS + instructions) {
		small_in_a_row = 0;
		if (++cheap_starts == STARTS_WORTH_A_FLUSH)
			patience = LEAST_PATIENCE;
	} else if (++small_in_a_row >= patience) {
		small_in_a_row = cheap_starts = 0;
		patience *= 2;
		cache_flush();
	}
}

/* The linker unmaps nothing during this call. */
static int check_known_code(struct dl_phdr_info *first, size_t size, void *argument)
{
	struct refresh *refresh = argument;

	lock_take(&engine.lock);
	/* Another module may have come and gone at any of the known addresses. */
	refresh->all |= first->dlpi_subs != unloads_seen;
	if (refresh->all)
		areas_forget(0, UINTPTR_MAX);
	shed_unused_code(refresh->instructions);
	forget_patched_pages();
	lock_release(&engine.lock);
	refresh->all |= first->dlpi_adds != loads_seen;
	loads_seen = first->dlpi_adds;
	unloads_seen = first->dlpi_subs;
	return 1;
}

/* It gives up at last, as a refresh may be waiting for a thread that is waiting for this fork. */
void modules_before_fork(void)
{
	struct timespec deadline;

	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += FORK_PATIENCE;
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

void modules_refresh(bool all, uint64_t instructions)
{
	struct refresh refresh = { all, instructions };

	pthread_rwlock_rdlock(&lock);
	dl_iterate_phdr(check_known_code, &refresh);
	if (refresh.all)
		dl_iterate_phdr(add_module, NULL);
	pthread_rwlock_unlock(&lock);
}
