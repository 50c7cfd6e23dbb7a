#include "tools/profile/perf_map.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define START_TIME_FIELD 22 /* of /proc/PID/stat */

int perf_map_pid(const char *object)
{
	if (strncmp(object, OBJECT_GENERATED_PREFIX, strlen(OBJECT_GENERATED_PREFIX)) != 0)
		return 0;
	return (int)strtol(object + strlen(OBJECT_GENERATED_PREFIX), NULL, 10);
}

/* Return: the date at which this process began, to within a second or two; 0 without /proc. */
static time_t own_start(void)
{
	FILE *file = fopen("/proc/self/stat", "re");
	char text[1024];
	const char *field = file && fgets(text, sizeof(text), file) ? strrchr(text, ')') : NULL;
	struct timespec uptime;

	if (file)
		fclose(file);
	for (int i = 2; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (!field || clock_gettime(CLOCK_BOOTTIME, &uptime) < 0)
		return 0;
	return time(NULL) - uptime.tv_sec - 1 + strtol(field, NULL, 10) / sysconf(_SC_CLK_TCK);
}

/* Anyone can write to /tmp, and a map outlives its process, whose number is then used again. */
bool perf_map_find(int pid, char path[PATH_MAX], struct stat *identity)
{
	snprintf(path, PATH_MAX, "/tmp/perf-%d.map", pid);
	return lstat(path, identity) == 0 && S_ISREG(identity->st_mode) &&
	       (identity->st_uid == geteuid() || identity->st_uid == 0) &&
	       identity->st_mtime >= own_start();
}

/* A line is "START SIZE NAME", in hexadecimal. Any other is passed over. */
static bool add_line(struct functions *found, char *line)
{
	char *after_start, *name;
	uint64_t start = strtoull(line, &after_start, 16), size = strtoull(after_start, &name, 16);

	name += strspn(name, " \t");
	name[strcspn(name, "\r\n")] = '\0';
	if (!size || start + size < start || !*name)
		return true;
	name = strdup(name);
	if (name && array_append(&found->list, .start = start, .size = size, .name = name,
				 .rank = found->list.count))
		return true;
	free(name);
	return false;
}

static int by_start_then_line(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->rank, b->rank);
}

static bool add_gap(struct functions *functions, uint64_t start)
{
	return array_append(&functions->list, .start = start, .symbol = OBJECT_GENERATED);
}

/* Where a compiler used memory twice, the map does not say when, and the later line wins. */
static bool partition(struct functions *functions, struct function *sorted, size_t count)
{
	uint64_t end = 0;
	unsigned line = 0;

	for (struct function *next = sorted; next < sorted + count; next++) {
		if (next->start < end && next->rank < line)
			continue;
		if ((next->start > end && !add_gap(functions, end)) ||
		    !array_append(&functions->list, .start = next->start, .name = next->name))
			return false;
		next->name = NULL;
		end = next->start + next->size;
		line = next->rank;
	}
	return add_gap(functions, end);
}

bool perf_map_read(struct functions *functions, const char *path)
{
	FILE *file = fopen(path, "re");
	struct functions found = { 0 };
	char *line = NULL;
	size_t size = 0;
	bool fine = file;

	while (fine && getline(&line, &size, file) > 0)
		fine = add_line(&found, line);
	array_sort(&found.list, by_start_then_line);
	fine = fine && partition(functions, found.list.items, found.list.count);
	for (size_t i = 0; i < found.list.count; i++)
		free(found.list.items[i].name);
	free(found.list.items);
	free(line);
	if (file)
		fclose(file);
	return fine;
}
