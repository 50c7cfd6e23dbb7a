/* Files that are read whole, and written whole or not at all. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <limits.h>
#include <stddef.h>
#include <steadycount.h>
#include <sys/stat.h>
#include <sys/types.h>

#define FILE_MAX_TEXT (1L << 30)

enum file_durability {
	FILE_FLEETING,	/* soon replaced again, so kept off the disk: a power cut may empty it */
	FILE_TRANSIENT, /* survives a kill */
	FILE_DURABLE,	/* also survives a power cut, at the cost of a wait for the disk */
};

/*
 * Replace @path by renaming a finished file over it. A symbolic link is followed, and an existing
 * file's permissions are kept. Return: 0, or a negative errno value with @path untouched.
 */
int file_replace(const char *path, const void *data, size_t size, enum file_durability durability,
		 struct steady_error *error);
/* Return: 0 if file_replace() could write @path now. Also removes what killed writers left. */
int file_check_replaceable(const char *path, struct steady_error *error);
/* Unlike realpath(), this accepts a link to a file that does not exist yet. */
int file_follow_links(const char *path, char target[PATH_MAX]);
/* Whether two paths lead to one regular file, or would once it was made. */
bool file_is_same(const char *first, const char *second);
/* Whether two results of stat() are of one file, with no write between them. */
bool file_unchanged(const struct stat *then, const struct stat *now);
/*
 * Read the rest of @fd into @text, which is NULL at first and to be freed in any case, and end it
 * with a NUL. Return: its size, -EFBIG past FILE_MAX_TEXT, or another negative errno value.
 */
ssize_t file_read_text(int fd, char **text);
/* Describe a failure to read @path, with the cause "cannot-read". Return: -@code. */
int file_read_error(struct steady_error *error, int code, const char *path);
/* Write all of @data to @fd. Return: 0 or a negative errno value. */
int file_write_all(int fd, const void *data, size_t size);
/* Describe a failure to write @path, with the cause "cannot-write". Return: -@code. */
int file_write_error(struct steady_error *error, int code, const char *path);

#endif
