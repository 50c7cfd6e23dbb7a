#include "tools/cores/evict.h"

#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)

#include <cpuid.h>

#define CAN_FLUSH true

/* Unlike clflush, clflushopt does not wait for the line before. */
static bool has_fast_flush(void)
{
	unsigned a, b, c, d;

	return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_CLFLUSHOPT);
}

static void flush_line(const char *line, bool fast)
{
	if (fast)
		__asm__ volatile("clflushopt %0" : : "m"(*line));
	else
		__asm__ volatile("clflush %0" : : "m"(*line));
}

#else

static bool has_fast_flush(void)
{
	return false;
}

#if defined(__aarch64__)
#define CAN_FLUSH true
#define flush_line(line, fast) __asm__ volatile("dc civac, %0" : : "r"(line), "r"(fast) : "memory")
#else
#define CAN_FLUSH false
#define flush_line(line, fast) ((void)(line), (void)(fast))
#endif

#endif

#define LINE_BYTES 64
#define MAX_BYTES (256 << 20)
/* Larger mappings are mostly reservations, whose page tables take too long to read. */
#define MAX_MAPPING (UINT64_C(1) << 32)
#define PAGE_PRESENT (UINT64_C(1) << 63)

struct eviction {
	int pagemap;
	bool fast;
	size_t bytes;
};

/* Flushing a page that is not present would fault it in. */
static void flush_present(struct eviction *eviction, const char *start, const char *end)
{
	size_t page = getpagesize();
	uint64_t entries[512];

	while (start < end && eviction->bytes <= MAX_BYTES) {
		off_t position = (off_t)((uintptr_t)start / page * sizeof(*entries));
		size_t wanted = (end - start) / page * sizeof(*entries);
		ssize_t got = pread(eviction->pagemap, entries,
				    wanted < sizeof(entries) ? wanted : sizeof(entries), position);

		if (got <= 0)
			return;
		for (size_t i = 0; i < got / sizeof(*entries); i++, start += page) {
			if (!(entries[i] & PAGE_PRESENT))
				continue;
			for (size_t offset = 0; offset < page; offset += LINE_BYTES)
				flush_line(start + offset, eviction->fast);
			eviction->bytes += page;
		}
	}
}

/* Devices and the kernel's own pages are not ordinary memory. */
static bool is_ordinary(const char *line)
{
	if (strstr(line, " [v") || strstr(line, " anon_inode:"))
		return false;
	return !strstr(line, " /dev/") || strstr(line, " /dev/zero") || strstr(line, " /dev/shm/");
}

static void flush_mappings(struct eviction *eviction, FILE *maps)
{
	char line[PATH_MAX + 128];

	while (fgets(line, sizeof(line), maps)) {
		char *start, *end, readable;

		if (sscanf(line, "%p-%p %c", (void **)&start, (void **)&end, &readable) == 3 &&
		    readable == 'r' && (uint64_t)(end - start) <= MAX_MAPPING && is_ordinary(line))
			flush_present(eviction, start, end);
	}
}

bool evict_process(void)
{
	FILE *maps = CAN_FLUSH ? fopen("/proc/self/maps", "re") : NULL;

	if (!maps)
		return false;

	struct eviction eviction = {
		.pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC),
		.fast = has_fast_flush(),
	};

	if (eviction.pagemap >= 0) {
		flush_mappings(&eviction, maps);
		close(eviction.pagemap);
	}
	(void)fclose(maps);
	__sync_synchronize();
	return eviction.bytes && eviction.bytes <= MAX_BYTES;
}
