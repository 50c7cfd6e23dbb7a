#include "translator/launcher/exe_link.h"

#include "translator/engine/maps.h"
#include "translator/engine/text.h"

#include <fcntl.h>
#include <sys/stat.h>

/* Above any program, for those that look themselves up in their maps, and free under sanitizers. */
#define PAGE_ADDRESS 0x7ef100000000
#define ALL_SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)
#define LONGEST_ENTRY 64 /* of what mapping_link() puts after the folder */

static struct {
	uintptr_t page; /* elsewhere in a small address space; 0 if it could not be mapped */
	struct stat status;
	char path[PATH_MAX];
} own;

void exe_link_keep(int fd, const char *path)
{
	const char *resolved = maps_path_of(fd);
	long page = sys(SYS_mmap, PAGE_ADDRESS, page_size, PROT_READ, MAP_SHARED, fd, 0);

	text_copy(own.path, resolved ? resolved : path, sizeof(own.path));
	if (sys_failed(page) || sys(SYS_fstat, fd, &own.status))
		return;
	own.page = page;
	memory_adopt((void *)page, page_size);
}

static char *append_hexadecimal(char *text, uint64_t number)
{
	if (number >= 16)
		text = append_hexadecimal(text, number / 16);
	return text_append(text, (const char[]){ "0123456789abcdef"[number % 16], '\0' });
}

/* Name the page's link beside the link @exe. A thread's folder has none, but its process's has. */
static void mapping_link(char *path, const char *exe, bool of_thread)
{
	uintptr_t page = own.page ? own.page : PAGE_ADDRESS;
	char *end = text_append(path, exe) - text_length("exe");

	end = text_append(end, of_thread ? "../../map_files/" : "map_files/");
	end = text_append(append_hexadecimal(end, page), "-");
	append_hexadecimal(end, page + page_size);
}

static bool read_mapping_link(struct exe_link *link, int folder, const char *exe, bool of_thread)
{
	mapping_link(link->path, exe, of_thread);
	long length = sys(SYS_readlinkat, folder, link->path, link->text, sizeof(link->text) - 1);

	if (length > 0)
		link->text[length] = '\0';
	return length > 0;
}

bool exe_link_read(struct exe_link *link, int folder, const char *path)
{
	link->fd = -1;
	if (!text_equal(text_basename(path), "exe") || text_length(path) > PATH_MAX - LONGEST_ENTRY)
		return false;
	if (read_mapping_link(link, folder, path, false) ||
	    read_mapping_link(link, folder, path, true))
		return true;
	/* Some kernels have no such links, and none has once the first thread has ended. */
	link->path[0] = '\0';
	text_append(link->text, own.path);
	return is_own_proc_file(path, "exe");
}

static bool write_own_file(int fd)
{
	size_t size = own.status.st_size, done = 0;
	/* From a size of 0, this maps the same file again. */
	long whole = sys(SYS_mremap, own.page, 0, size, MREMAP_MAYMOVE);

	if (sys_failed(whole))
		return false;
	for (long written = 1; done < size && written > 0; done += written > 0 ? written : 0)
		written = sys(SYS_write, fd, whole + done, size - done);
	sys(SYS_munmap, whole, size);
	return done == size;
}

/* Return: a sealed copy of the program's file, or -1. The lowest free descriptor stays free. */
static int copy_own_file(void)
{
	long lowest = memory_file("exe", MFD_CLOEXEC | MFD_ALLOW_SEALING, own.status.st_size),
	     fd = -1;

	if (sys_failed(lowest))
		return -1;
	if (write_own_file((int)lowest) && sys(SYS_fcntl, lowest, F_ADD_SEALS, ALL_SEALS) == 0)
		fd = sys(SYS_fcntl, lowest, F_DUPFD_CLOEXEC, 0);
	sys(SYS_close, lowest);
	return sys_failed(fd) ? -1 : (int)fd;
}

static bool is_own_file(const char *path)
{
	struct stat status;

	return sys(SYS_newfstatat, AT_FDCWD, path, &status, 0) == 0 &&
	       status.st_dev == own.status.st_dev && status.st_ino == own.status.st_ino;
}

static bool is_own_text(const char *text)
{
	struct exe_link link;

	return own.page && exe_link_read(&link, AT_FDCWD, "/proc/self/exe") &&
	       text_equal(link.text, text);
}

/* A file that has no name is reached through the page's link, with privilege, and else copied. */
void exe_link_follow(struct exe_link *link, int folder)
{
	struct stat status;

	if (!is_own_file(link->text)) {
		if (sys(SYS_newfstatat, folder, link->path, &status, 0) == 0)
			return;
		link->fd = is_own_text(link->text) ? copy_own_file() : -1;
	}
	if (link->fd >= 0)
		text_append_number(text_append(link->path, "/proc/thread-self/fd/"), link->fd);
	else
		text_append(link->path, link->text);
}

static long give_text(const struct exe_link *link, char *buffer, int size)
{
	size_t length = smaller(text_length(link->text), size);
	/* The kernel checks the buffer, without writing more than the true answer would. */
	long result = sys(SYS_readlinkat, AT_FDCWD, "/proc/thread-self/exe", buffer,
			  size > 0 ? (int)length : size);

	if (sys_failed(result))
		return result;
	bytes_copy(buffer, link->text, length);
	return (long)length;
}

/* Return: which argument of the context's call is a path whose last link is followed, or -1. */
static int followed_path(const struct context *context)
{
	switch (context_syscall(context)) {
#ifdef SYS_open
	case SYS_open:
		return context_argument(context, 1) & O_NOFOLLOW ? -1 : 0;
	case SYS_stat:
		return 0;
#endif
	case SYS_openat:
		return context_argument(context, 2) & O_NOFOLLOW ? -1 : 1;
	case SYS_newfstatat:
		return context_argument(context, 3) & AT_SYMLINK_NOFOLLOW ? -1 : 1;
	case SYS_statx:
		return context_argument(context, 2) & AT_SYMLINK_NOFOLLOW ? -1 : 1;
	default:
		return -1;
	}
}

/* Return: which argument is the path of a link to read, or -1. */
static int link_path(const struct context *context)
{
#ifdef SYS_readlink
	if (context_syscall(context) == SYS_readlink)
		return 0;
#endif
	return context_syscall(context) == SYS_readlinkat ? 1 : -1;
}

static long call_with_path(const struct context *context, int index, const char *path)
{
	uint64_t arguments[5];

	for (int i = 0; i < 5; i++)
		arguments[i] = i == index ? (uintptr_t)path : context_argument(context, i);
	return sys_unchecked(context_syscall(context), arguments[0], arguments[1], arguments[2],
			     arguments[3], arguments[4]);
}

enum syscall_outcome syscall_exe_link(struct thread *thread)
{
	const struct context *context = &thread->context;
	int reads = link_path(context), index = reads < 0 ? followed_path(context) : reads;
	const char *path = index < 0 ? NULL : (const char *)context_argument(context, index);
	int folder = index == 1 ? (int)context_argument(context, 0) : AT_FDCWD;
	struct exe_link link;

	if (!path || !user_string_readable(path, PATH_MAX) || !exe_link_read(&link, folder, path))
		return SYSCALL_UNHANDLED;
	if (reads >= 0)
		return syscall_done(thread,
				    give_text(&link, (char *)context_argument(context, index + 1),
					      (int)context_argument(context, index + 2)));
	exe_link_follow(&link, folder);
	long result = call_with_path(context, index, link.path);

	if (link.fd >= 0)
		sys(SYS_close, link.fd);
	return syscall_done(thread, result);
}
