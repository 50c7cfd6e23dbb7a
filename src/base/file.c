#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/scratch.h"

#define MAX_LINKS 40 /* as in the kernel */
#define FIRST_READ 16384

/* A new file beside the one that it will replace. */
struct temporary_file {
	char target[PATH_MAX];
	char path[PATH_MAX];
	int fd;
};

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash - path) + 1 : 0;
}

int file_follow_links(const char *path, char target[PATH_MAX])
{
	char link[PATH_MAX];

	if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
		return -ENAMETOOLONG;
	for (int hops = 0; hops < MAX_LINKS; hops++) {
		ssize_t length = readlink(target, link, sizeof(link));
		int kept;

		if (length < 0)
			return *target ? 0 : -ENOENT;
		kept = link[0] == '/' ? 0 : directory_length(target);
		if (kept + length >= PATH_MAX)
			return -ENAMETOOLONG;
		memcpy(target + kept, link, length);
		target[kept + length] = '\0';
	}
	return -ELOOP;
}

static int temporary_create(struct temporary_file *temporary)
{
	temporary->fd = scratch_create(temporary->target, temporary->path);
	return temporary->fd < 0 ? temporary->fd : 0;
}

/* Only root can give a file away, and some file systems have no modes. */
static void temporary_imitate(const struct temporary_file *temporary, const struct stat *old)
{
	struct stat own;
	bool known = fstat(temporary->fd, &own) == 0;

	/* Each change is journalled, even to the same value. */
	if (!known || own.st_uid != old->st_uid || own.st_gid != old->st_gid)
		(void)!fchown(temporary->fd, old->st_uid, old->st_gid);
	if (!known || own.st_mode != old->st_mode)
		fchmod(temporary->fd, old->st_mode & ACCESSPERMS);
}

static int temporary_open(struct temporary_file *temporary, const char *path)
{
	struct stat old;
	int ret = file_follow_links(path, temporary->target);

	if (ret < 0)
		return ret;
	if (stat(temporary->target, &old) < 0)
		return errno == ENOENT ? temporary_create(temporary) : -errno;
	if (!S_ISREG(old.st_mode))
		return S_ISDIR(old.st_mode) ? -EISDIR : -EINVAL;
	if (faccessat(AT_FDCWD, temporary->target, W_OK, AT_EACCESS) < 0)
		return -errno;
	ret = temporary_create(temporary);
	if (ret == 0)
		temporary_imitate(temporary, &old);
	return ret;
}

/* Describe the file at @path, or else its folder. Return: "", or its name there; or NULL. */
static const char *locate(const char *path, char target[PATH_MAX], struct stat *place)
{
	char folder[PATH_MAX + 1];

	if (stat(path, place) == 0)
		return S_ISREG(place->st_mode) ? "" : NULL;
	if (file_follow_links(path, target) < 0)
		return NULL;
	snprintf(folder, sizeof(folder), "%.*s.", directory_length(target), target);
	return stat(folder, place) == 0 ? target + directory_length(target) : NULL;
}

bool file_is_same(const char *first, const char *second)
{
	char targets[2][PATH_MAX];
	struct stat a, b;
	const char *a_name = locate(first, targets[0], &a),
		   *b_name = locate(second, targets[1], &b);

	return a_name && b_name && a.st_dev == b.st_dev && a.st_ino == b.st_ino &&
	       strcmp(a_name, b_name) == 0;
}

bool file_unchanged(const struct stat *then, const struct stat *now)
{
	return then->st_dev == now->st_dev && then->st_ino == now->st_ino &&
	       then->st_size == now->st_size && then->st_ctim.tv_sec == now->st_ctim.tv_sec &&
	       then->st_ctim.tv_nsec == now->st_ctim.tv_nsec;
}

/* Return: a larger capacity, or a negative errno value. Small files are spared an fstat(). */
static ssize_t grow_text(int fd, char **text, ssize_t capacity)
{
	struct stat file = { 0 };
	char *grown;

	if (capacity && fstat(fd, &file) < 0)
		return -errno;
	if (file.st_size > FILE_MAX_TEXT)
		return -EFBIG;
	capacity = file.st_size > capacity ? file.st_size + 1 : 2 * capacity ?: FIRST_READ;
	grown = realloc(*text, capacity + 1);
	if (!grown)
		return -ENOMEM;
	*text = grown;
	return capacity;
}

ssize_t file_read_text(int fd, char **text)
{
	ssize_t size = 0, capacity = 0, count;

	do {
		if (size == capacity && (capacity = grow_text(fd, text, capacity)) < 0)
			return capacity;
		count = TEMP_FAILURE_RETRY(read(fd, *text + size, capacity - size));
		if (count < 0)
			return -errno;
		size += count;
		if (size > FILE_MAX_TEXT)
			return -EFBIG;
		/* Text has no NUL, so there is no use in reading on through a device. */
	} while (count && **text);
	(*text)[size] = '\0';
	return size;
}

int file_read_error(struct steady_error *error, int code, const char *path)
{
	return error_set(error, code, "cannot-read", "cannot read %s: %s", path,
			 code == EFBIG ? "it is over the limit of 1 GiB" : strerror(code));
}

int file_write_error(struct steady_error *error, int code, const char *path)
{
	return error_set(error, code, "cannot-write", "cannot write %s: %s", path, strerror(code));
}

int file_write_all(int fd, const void *data, size_t size)
{
	const char *next = data;

	while (size > 0) {
		ssize_t written = write(fd, next, size);

		if (written >= 0) {
			next += written;
			size -= written;
		} else if (errno == EAGAIN) {
			/* Another holder of an inherited descriptor has made it non-blocking. */
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			return -errno;
		}
	}
	return 0;
}

static int temporary_fill(const struct temporary_file *temporary, const void *data, size_t size,
			  enum file_durability durability)
{
	int ret = file_write_all(temporary->fd, data, size), copy;

	if (ret < 0)
		return ret;
	if (durability == FILE_DURABLE)
		return fsync(temporary->fd) < 0 ? -errno : 0;
	/* NFS reports a failure at any close. The file itself stays open, to keep its lock. */
	copy = fcntl(temporary->fd, F_DUPFD_CLOEXEC, 0);
	return copy >= 0 && close(copy) < 0 ? -errno : 0;
}

static int temporary_publish(const struct temporary_file *temporary,
			     enum file_durability durability)
{
	/* ext4 writes a file out when it is renamed over another, but not at an exchange. */
	if (durability == FILE_FLEETING && renameat2(AT_FDCWD, temporary->path, AT_FDCWD,
						     temporary->target, RENAME_EXCHANGE) == 0) {
		unlink(temporary->path);
		return 0;
	}
	return rename(temporary->path, temporary->target) < 0 ? -errno : 0;
}

int file_check_replaceable(const char *path, struct steady_error *error)
{
	struct temporary_file temporary = { .fd = -1 };
	int ret = temporary_open(&temporary, path);

	if (ret < 0)
		return file_write_error(error, -ret, path);
	unlink(temporary.path);
	close(temporary.fd);
	scratch_sweep(temporary.target);
	return 0;
}

int file_replace(const char *path, const void *data, size_t size, enum file_durability durability,
		 struct steady_error *error)
{
	struct temporary_file temporary = { .fd = -1 };
	int ret = temporary_open(&temporary, path);

	if (ret < 0)
		return file_write_error(error, -ret, path);
	ret = temporary_fill(&temporary, data, size, durability)
		      ?: temporary_publish(&temporary, durability);
	if (ret < 0)
		unlink(temporary.path);
	close(temporary.fd);
	if (durability == FILE_DURABLE)
		scratch_sweep(temporary.target);
	return ret < 0 ? file_write_error(error, -ret, path) : 0;
}
