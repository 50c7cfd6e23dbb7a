#include "base/installed.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

/* Look above the resolved path @file. Another user may own what is there, if that is /tmp. */
static bool find_near(const char *file, const char *name, char path[PATH_MAX])
{
	/* From bin, lib or libexec; then from a directory such as lib/x86_64-linux-gnu. */
	static const int most_levels = 3;
	const char *end = file + strlen(file);
	struct stat known, found;

	if (stat(file, &known) < 0)
		return false;
	for (int level = 1; level <= most_levels && (end = memrchr(file, '/', end - file)); level++)
		if (level > 1 &&
		    snprintf(path, PATH_MAX, "%.*s/libexec/%s", (int)(end - file), file, name) <
			    PATH_MAX &&
		    stat(path, &found) == 0 &&
		    (found.st_uid == known.st_uid || found.st_uid == 0 ||
		     found.st_uid == geteuid()))
			return true;
	return false;
}

static bool find_own_file(char file[PATH_MAX])
{
	struct link_map *map;
	Dl_info info;

	if (dladdr1(find_own_file, &info, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name) {
		char origin[PATH_MAX], library[2 * PATH_MAX];

		/* The name may be relative to a directory that the program has since left. */
		if (dlinfo(map, RTLD_DI_ORIGIN, origin) < 0)
			return false;
		snprintf(library, sizeof(library), "%s/%s", origin, basename(map->l_name));
		return realpath(library, file);
	}
	return realpath("/proc/self/exe", file) ||
	       realpath((const char *)getauxval(AT_EXECFN), file);
}

static bool find_by_command(const char *name, char path[PATH_MAX])
{
	char command[PATH_MAX], file[PATH_MAX];

	for (const char *next = secure_getenv("PATH"); next && *next; next += *next == ':') {
		int length = (int)strcspn(next, ":");

		if (*next == '/' &&
		    snprintf(command, PATH_MAX, "%.*s/steadycount", length, next) < PATH_MAX &&
		    realpath(command, file) && find_near(file, name, path))
			return true;
		next += length;
	}
	return false;
}

int installed_program(const char *name, char path[PATH_MAX])
{
	char file[PATH_MAX];

	if (find_own_file(file) && find_near(file, name, path))
		return 0;
	snprintf(path, PATH_MAX, "%s/%s", STEADY_LIBEXEC, name);
	return access(path, X_OK) == 0 || find_by_command(name, path) ? 0 : -ENOENT;
}
