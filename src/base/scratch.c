#include "base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/file.h"

#define PREFIX ".steadycount-"
#define SUFFIX ".tmp"
#define ABANDONED_SECONDS 3600
#define RETRY_MS 5
#define LONG_WAIT_MS 500
#define GIVE_UP_MS 300000

bool (*folder_lock_keep_waiting)(const char *path);

static int name_beside(char path[PATH_MAX], const char *target, const char *name)
{
	int size =
		snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(target) - target), target, name);

	return size < PATH_MAX ? 0 : -ENAMETOOLONG;
}

/* How the names of this machine's temporary files end. */
static void name_ending(char *ending, size_t size)
{
	struct utsname machine;

	uname(&machine);
	snprintf(ending, size, "@%.*s" SUFFIX, (int)strcspn(machine.nodename, "/"),
		 machine.nodename);
}

/*
 * Lock @fd, which is open as @path. Whoever removes such a file holds its lock while doing so.
 * Return: 0, -EWOULDBLOCK if another has it or has removed it, or another negative errno value.
 */
static int take(int fd, const char *path)
{
	struct stat held, named;

	if (flock(fd, LOCK_EX | LOCK_NB) < 0 || fstat(fd, &held) < 0)
		return -errno;
	return lstat(path, &named) == 0 && named.st_ino == held.st_ino ? 0 : -EWOULDBLOCK;
}

/* Not mkstemp(), whose mode of 0600 cannot be widened without changing the process's umask. */
int scratch_create(const char *target, char path[PATH_MAX])
{
	/* The kernel caches each name that is unlinked, so the same one is always tried first. */
	struct timespec now = { 0 };
	char ending[80], name[NAME_MAX];

	name_ending(ending, sizeof(ending));
	for (;; clock_gettime(CLOCK_REALTIME, &now)) {
		int fd;

		snprintf(name, sizeof(name), PREFIX "%x-%lx%s", (unsigned)getpid(),
			 (unsigned long)now.tv_nsec, ending);
		if (name_beside(path, target, name) < 0)
			return -ENAMETOOLONG;
		fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (fd < 0 && errno != EEXIST)
			return -errno;
		/* Where there are no locks, no sweep can take the file either. */
		if (fd >= 0 && take(fd, path) != -EWOULDBLOCK)
			return fd;
		if (fd >= 0)
			close(fd);
	}
}

/* A shared file system may hide the locks of other machines, so their files must be old. */
static bool seems_abandoned(const char *name, const struct stat *file)
{
	const char *host = strchr(name, '@');
	int pid = (int)strtol(name + strlen(PREFIX), NULL, 16);
	char ending[80];

	name_ending(ending, sizeof(ending));
	return time(NULL) - file->st_mtime > ABANDONED_SECONDS ||
	       ((!host || strcmp(host, ending) == 0) && pid > 0 && kill(pid, 0) < 0 &&
		errno == ESRCH);
}

/* On NFS, only a descriptor for writing can be locked. Another user's file may allow none. */
static int open_to_lock(const char *path, int flags)
{
	int fd;

	flags |= O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
	fd = open(path, O_RDWR | flags, 0666);
	return fd < 0 && errno == EACCES ? open(path, O_RDONLY | flags, 0666) : fd;
}

static void remove_if_abandoned(const char *target, const char *name)
{
	char path[PATH_MAX];
	struct stat file;
	int fd;

	if (name_beside(path, target, name) < 0 || lstat(path, &file) < 0 ||
	    !S_ISREG(file.st_mode) || !seems_abandoned(name, &file) ||
	    (fd = open_to_lock(path, 0)) < 0)
		return;
	if (take(fd, path) == 0)
		unlink(path);
	close(fd);
}

void scratch_sweep(const char *target)
{
	char path[PATH_MAX];
	DIR *folder = name_beside(path, target, ".") < 0 ? NULL : opendir(path);

	if (!folder)
		return;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (fnmatch(PREFIX "*" SUFFIX, entry->d_name, 0) == 0)
			remove_if_abandoned(target, entry->d_name);
	closedir(folder);
}

/*
 * The user's file cannot carry the lock, as each update replaces it; nor can its folder, which
 * users lock themselves with flock(1).
 */
static int try_lock(struct folder_lock *lock)
{
	int ret;

	lock->fd = open_to_lock(lock->path, O_CREAT);
	if (lock->fd < 0)
		return -errno;
	ret = take(lock->fd, lock->path);
	if (ret < 0)
		close(lock->fd);
	return ret;
}

static int wait_for_lock(struct folder_lock *lock, const char *path, struct steady_error *error)
{
	for (int waited = 0; waited < GIVE_UP_MS; waited += RETRY_MS) {
		int ret = try_lock(lock);
		bool quiet;

		if (ret != -EWOULDBLOCK)
			return ret < 0 ? file_write_error(error, -ret, path) : 0;
		quiet = poll(NULL, 0, RETRY_MS) == 0;
		if (waited >= LONG_WAIT_MS &&
		    !(folder_lock_keep_waiting ? folder_lock_keep_waiting(path) : quiet))
			return error_set(
				error, EINTR, "interrupted",
				"%s was not updated: the wait for its lock was interrupted", path);
	}
	error_set(error, ETIMEDOUT, "locked", "%s was not updated: another process holds %s", path,
		  lock->path);
	error_set_remedy(error, "resume or end that process; lslocks names it");
	return -ETIMEDOUT;
}

int folder_lock(struct folder_lock *lock, const char *path, struct steady_error *error)
{
	char target[PATH_MAX];
	int ret = file_follow_links(path, target)
			  ?: name_beside(lock->path, target, PREFIX "lock" SUFFIX);

	return ret < 0 ? file_write_error(error, -ret, path) : wait_for_lock(lock, path, error);
}

void folder_unlock(struct folder_lock *lock)
{
	unlink(lock->path);
	/* Closing is not enough: a child that another thread forked meanwhile shares the lock. */
	flock(lock->fd, LOCK_UN);
	close(lock->fd);
}
