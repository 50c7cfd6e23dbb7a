#include "translator/engine/maps.h"

#include "translator/engine/text.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/statfs.h>

static char buffer[2 * PATH_MAX];

/* The kernel calls memory files and unlinked ones deleted; neither can be opened for symbols. */
static const char *if_openable(const char *path)
{
	static const char suffix[] = " (deleted)";
	size_t length = text_length(path);

	if (length >= sizeof(suffix) && text_equal(path + length - (sizeof(suffix) - 1), suffix))
		return NULL;
	return path;
}

/* A line is "start-end rwxp offset major:minor inode   path". */
static const char *parse(const char *line, struct area *area)
{
	area->start = text_take_number(&line, 16);
	area->end = text_take_number(&line, 16);
	area->writable = line[1] == 'w';
	area->executable = line[2] == 'x';
	area->shared = line[3] == 's';
	line += 5;
	area->base = area->start - text_take_number(&line, 16);
	for (int field = 0; field < 3; field++)
		text_take_number(&line, 16);
	while (*line == ' ')
		line++;
	return line;
}

static void scan(long fd, maps_visitor *visit, void *context)
{
	struct area area = { 0 };
	size_t used = 0;
	long got;

	while ((got = sys(SYS_read, fd, buffer + used, sizeof(buffer) - used)) > 0) {
		size_t line = 0;

		used += got;
		for (size_t i = 0; i < used; i++) {
			if (buffer[i] != '\n')
				continue;
			buffer[i] = '\0';
			const char *path = parse(buffer + line, &area);

			if (!visit(&area, path, context))
				return;
			line = i + 1;
		}
		used -= line;
		bytes_copy(buffer, buffer + line, used);
	}
}

bool maps_visit(maps_visitor *visit, void *context)
{
	/* The process's own file is empty once its first thread has ended. */
	long fd =
		sys_could(SYS_read) && sys_could(SYS_close)
			? sys(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC)
			: -EPERM;

	if (sys_failed(fd))
		return false;
	scan(fd, visit, context);
	sys(SYS_close, fd);
	return true;
}

struct search {
	uintptr_t address;
	struct area *area;
	const char *path;
};

static bool pass_lower_areas(const struct area *area, const char *path, void *context)
{
	struct search *search = context;

	*search->area = *area;
	if (area->start <= search->address && area->end > search->address)
		search->path = path;
	return area->end <= search->address;
}

const char *maps_find(uintptr_t address, struct area *area)
{
	uintptr_t page = align_down(address, page_size);
	struct search search = { address, area, NULL };

	*area = (struct area){ 0 };
	if (!user_readable((void *)address, 1))
		return NULL;
	maps_visit(pass_lower_areas, &search);
	if (search.path)
		return if_openable(search.path);
	/* With no /proc or no spare descriptor, take it for code that may change at any time. */
	*area = (struct area){
		.start = page, .end = page + page_size, .executable = true, .shared = true
	};
	return NULL;
}

const char *maps_path_of(int fd)
{
	char link[32 + TEXT_NUMBER_SIZE];

	text_append_number(text_append(link, "/proc/thread-self/fd/"), fd);
	long length = sys(SYS_readlinkat, AT_FDCWD, link, buffer, sizeof(buffer) - 1);

	if (sys_failed(length))
		return NULL;
	buffer[length] = '\0';
	return if_openable(buffer);
}

bool is_file_of_proc(int fd)
{
	struct statfs system;

	return sys(SYS_fstatfs, fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

bool is_own_proc_file(const char *path, const char *name)
{
	const char *rest = text_after(path, "/proc/");

	if (!rest)
		return false;
	const char *self = text_after(rest, "self/") ?: text_after(rest, "thread-self/");

	if (self)
		rest = self;
	else if ((long)text_take_number(&rest, 10) != sys(SYS_getpid))
		return false;
	const char *task = text_after(rest, "task/");

	if (task)
		text_take_number(&task, 10);
	return text_equal(task ? task : rest, name);
}
