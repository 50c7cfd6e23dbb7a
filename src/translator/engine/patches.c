#include "translator/engine/patches.h"

#include "translator/engine/areas.h"

#include <fcntl.h>

/* Bits of an entry in /proc/PID/pagemap. */
#define PRESENT (1ULL << 63)
#define SWAPPED (1ULL << 62)
#define OF_FILE (1ULL << 61)
#define EXCLUSIVE (1ULL << 56)

#define BATCH 512 /* pages; an aligned batch lies within one huge page */

/*
 * Before Linux 6.11 a file's huge page is not marked as a file's, nor ever is a device's memory. So
 * a copy must either have a marked neighbour, or be a small page that no other process maps.
 */
static bool holds_a_copy(const uint64_t *entries, size_t count)
{
	size_t copies = 0, exclusive = 0, marked = 0;

	for (size_t i = 0; i < count; i++) {
		marked += (entries[i] & OF_FILE) != 0;
		if (entries[i] & (PRESENT | SWAPPED) && !(entries[i] & OF_FILE)) {
			copies++;
			exclusive += (entries[i] & EXCLUSIVE) != 0;
		}
	}
	return copies && (marked || (exclusive && copies < BATCH));
}

static bool has_copies(long fd, uintptr_t start, uintptr_t end)
{
	static uint64_t entries[BATCH];
	size_t last = (end - 1) / page_size;

	for (size_t page = start / page_size, count; page <= last; page += count) {
		count = smaller(last + 1, align_up(page + 1, BATCH)) - page;
		long size = (long)(count * sizeof(*entries));

		if (sys(SYS_pread64, fd, entries, size, page * sizeof(*entries)) == size &&
		    holds_a_copy(entries, count))
			return true;
	}
	return false;
}

bool patches_between(uintptr_t start, uintptr_t end)
{
	long fd = sys_could(SYS_close) ? sys(SYS_openat, AT_FDCWD, "/proc/thread-self/pagemap",
					     O_RDONLY | O_CLOEXEC)
				       : -EPERM;
	bool found = false;

	if (sys_failed(fd))
		return false;
	for (const struct area *area; !found && (area = areas_from(start)) && area->start < end;
	     start = area->end)
		found = area->module_end && has_copies(fd, area->start, area->end);
	sys(SYS_close, fd);
	return found;
}
