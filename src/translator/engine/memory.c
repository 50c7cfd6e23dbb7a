/* The engine's own memory, which is kept out of the program's core dumps, locks and limits. */
#include "translator/engine/filter.h"
#include "translator/engine/limits.h"

/*
 * Just below where programs go, which is the one range that every sanitizer leaves to them.
 * Only a hint: where the address space is smaller, the kernel chooses.
 */
#define FIRST_ADDRESS 0x550000000000
#define MOST_RANGES 1024

/* A region cannot know, since it does not see the calls that are made outside it. */
bool memory_may_be_locked = true;

static uintptr_t next_address = FIRST_ADDRESS;
static size_t total_size;

/* What is ours outside the hinted range. An entry is free if its end is 0. */
static struct range {
	uintptr_t start, end;
} ranges[MOST_RANGES];
static size_t range_count;

static bool is_hinted(uintptr_t address)
{
	return address >= FIRST_ADDRESS && address < LOAD(next_address);
}

static void add_range(uintptr_t start, uintptr_t end)
{
	for (size_t i = 0; i < MOST_RANGES; i++) {
		if (i == LOAD(range_count))
			SWAP_IF(range_count, i, i + 1);
		if (!LOAD(ranges[i].end) && SWAP_IF(ranges[i].end, 0, 1)) {
			ranges[i].start = start;
			STORE(ranges[i].end, end);
			return;
		}
	}
}

/* Return: whether any of it was listed. */
static bool remove_range(uintptr_t start, uintptr_t end)
{
	bool found = false;

	for (struct range *range = ranges; range < ranges + LOAD(range_count); range++) {
		uintptr_t old_end = LOAD(range->end);

		if (old_end <= start || range->start >= end)
			continue;
		found = true;
		STORE(range->end, range->start < start ? start : 0);
		if (old_end > end)
			add_range(end, old_end);
	}
	return found;
}

uintptr_t memory_owner_end(uintptr_t address, bool *ours)
{
	uintptr_t end = address < FIRST_ADDRESS ? FIRST_ADDRESS : UINTPTR_MAX;

	*ours = true;
	if (is_hinted(address))
		return LOAD(next_address);
	for (const struct range *range = ranges; range < ranges + LOAD(range_count); range++) {
		if (LOAD(range->end) <= address)
			continue;
		if (range->start <= address)
			return range->end;
		end = smaller(end, range->start);
	}
	*ours = false;
	return end;
}

bool memory_is_allowed(void)
{
	return filters_all_allow(&(struct seccomp_data){
		       SYS_mmap, .args = { FIRST_ADDRESS, MiB, PROT_NONE,
					   RESERVATION | MAP_FIXED_NOREPLACE } }) &&
	       filters_all_allow(&(struct seccomp_data){
		       SYS_mprotect,
		       .args = { FIRST_ADDRESS, MiB, PROT_READ | PROT_WRITE | PROT_EXEC } });
}

size_t memory_total(void)
{
	return LOAD(total_size);
}

void memory_adopt(const void *memory, size_t size)
{
	uintptr_t start = (uintptr_t)memory;

	size = align_up(size, page_size);
	sys(SYS_madvise, start, size, MADV_DONTDUMP);
	if (!is_hinted(start))
		add_range(start, start + size);
	FETCH_ADD(total_size, size);
	limits_make_room(0);
}

/*
 * After mlockall(MCL_FUTURE), a new mapping is filled at once and must fit the limit on locked
 * memory. One that is unlocked while it is a single page, and then enlarged, escapes both.
 */
static long map_unlocked(uintptr_t address, size_t size, int protection, int flags)
{
	long page = sys(SYS_mmap, address, page_size, protection, flags, -1, 0);

	if (sys_failed(page))
		return page;
	long result = -EINVAL;

	/* A locked page cannot be discarded. Few filters refuse this way of asking. */
	if (sys(SYS_madvise, page, page_size, MADV_DONTNEED) == -EINVAL &&
	    sys(SYS_munlock, page, page_size) == 0)
		result = sys(SYS_mremap, page, page_size, size,
			     flags == RESERVATION ? MREMAP_MAYMOVE : 0);
	if (sys_failed(result))
		sys(SYS_munmap, page, page_size);
	return result;
}

void *memory_map_near(uintptr_t address, size_t size, int protection, int flags)
{
	long result = -ENOMEM;

	limits_make_room(size);
	if (memory_may_be_locked)
		result = map_unlocked(address, size, protection, RESERVATION | flags);
	if (sys_failed(result))
		result = sys(SYS_mmap, address, size, protection, RESERVATION | flags, -1, 0);
	if (sys_failed(result))
		return NULL;
	memory_adopt((void *)result, size);
	/* Emulators and old kernels take the address as a hint. */
	if (!(flags & MAP_FIXED_NOREPLACE) || (uintptr_t)result == address)
		return (void *)result;
	memory_free((void *)result, size);
	return NULL;
}

void *memory_map(size_t size, int protection)
{
	return memory_map_near(FETCH_ADD(next_address, align_up(size, page_size)), size, protection,
			       0);
}

void *memory_allocate(size_t size)
{
	return memory_map(size, PROT_READ | PROT_WRITE);
}

void memory_free(const void *memory, size_t size)
{
	uintptr_t start = (uintptr_t)memory;

	if (!memory || !size)
		return;
	size = align_up(size, page_size);
	if (is_hinted(start) || remove_range(start, start + size))
		FETCH_ADD(total_size, -size);
	sys(SYS_munmap, memory, size);
}

bool memory_map_at(uintptr_t address, size_t size, int protection, int flags, int fd)
{
	long result = sys(SYS_mmap, address, size, protection, flags | MAP_FIXED_NOREPLACE, fd, 0);

	if (!sys_failed(result) && (uintptr_t)result != address)
		sys(SYS_munmap, result, size);
	return (uintptr_t)result == address;
}
