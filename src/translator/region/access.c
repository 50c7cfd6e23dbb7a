#include "translator/region/access.h"

#include "translator/engine/originals.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#define PROBES_COST 3500 /* for one page */
#define SURVEY_COST 30000

/* The kernel's struct procmap_query, which older headers lack. */
struct mapping_query {
	uint64_t size, flags, address;
	uint64_t start, end, access;
	uint64_t unused[7];
};

#define QUERY_MAPPING _IOWR('f', 17, struct mapping_query)
#define MAPPING_WRITABLE 2

static bool kernel_answers = true;

uint64_t access_cost(size_t pages)
{
	return smaller(pages * PROBES_COST, kernel_answers ? SURVEY_COST : UINT64_MAX);
}

void access_begin(struct access_survey *survey, size_t pages)
{
	survey->count = 0;
	survey->fd = -1;
	if (access_cost(pages) < pages * PROBES_COST && sys_could(SYS_close))
		survey->fd =
			sys(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
	kernel_answers &= survey->fd != -ENOENT;
}

void access_end(struct access_survey *survey)
{
	if (survey->fd >= 0)
		sys(SYS_close, survey->fd);
	survey->fd = -1;
}

/* Return: NULL if the page has to be probed. */
static struct surveyed_mapping *mapping_of(struct access_survey *survey, uintptr_t page)
{
	const size_t room = ARRAY_SIZE(survey->mappings);

	for (size_t i = 0; i < smaller(survey->count, room); i++)
		if (page >= survey->mappings[i].start && page < survey->mappings[i].end)
			return &survey->mappings[i];
	if (survey->fd < 0)
		return NULL;
	struct mapping_query query = { .size = sizeof(query), .address = page };
	long result = sys(SYS_ioctl, survey->fd, QUERY_MAPPING, &query);

	if (result && result != -ENOENT) {
		kernel_answers = false;
		access_end(survey);
	}
	if (result)
		return NULL;
	struct surveyed_mapping *mapping = &survey->mappings[survey->count++ % room];

	*mapping = (struct surveyed_mapping){ query.start, query.end, query.start,
					      query.access & MAPPING_WRITABLE };
	return mapping;
}

/* A mapping's flags say nothing of protection keys, nor of a file that has shrunk. */
bool access_can_read(struct access_survey *survey, uintptr_t page)
{
	struct surveyed_mapping *mapping = mapping_of(survey, page);

	if (mapping && page < mapping->probed_end)
		return true;
	if (!user_readable((void *)page, 1))
		return false;
	if (mapping)
		mapping->probed_end = page + SMALLEST_PAGE;
	return true;
}

bool access_can_write(struct access_survey *survey, uintptr_t page)
{
	const struct surveyed_mapping *mapping = mapping_of(survey, page);

	return mapping ? mapping->writable : page_is_writable(page);
}
