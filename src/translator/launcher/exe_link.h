/*
 * The link /proc/PID/exe, which to the kernel names the launcher. So each translated process maps a
 * page of its program's file at one fixed address. The kernel's link for that mapping follows the
 * file as it is renamed or deleted, other processes can read it, and it takes no descriptor.
 */
#ifndef TRANSLATOR_LAUNCHER_EXE_LINK_H
#define TRANSLATOR_LAUNCHER_EXE_LINK_H

#include "translator/engine/syscalls.h"

#include <linux/limits.h>

struct exe_link {
	char text[PATH_MAX];
	char path[PATH_MAX]; /* that leads to the file, once the link has been followed */
	int fd;		     /* that @path needs, for the caller to close; or -1 */
};

/* The program has been loaded from @fd, which was opened as @path. */
void exe_link_keep(int fd, const char *path);
/* Return: whether @path, from @folder, is such a link of a translated process. */
bool exe_link_read(struct exe_link *link, int folder, const char *path);
/* Fill in the rest of a link that has been read. */
void exe_link_follow(struct exe_link *link, int folder);
/* Calls that read, open or examine such a link. */
enum syscall_outcome syscall_exe_link(struct thread *thread);

#endif
