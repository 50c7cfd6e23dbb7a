/* The small environment of a stable run. */
#include <errno.h>
#include <stdio.h>
#include <steadycount/stable.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"

/* These choose the program, its libraries or its modules, so the caller's values are passed on. */
static const char *const kept[] = {
	"BUNDLE_GEMFILE",
	"CARGO_HOME",
	"CLASSPATH",
	"CONDA_PREFIX",
	"GEM_HOME",
	"GEM_PATH",
	"HOME",
	"JAVA_HOME",
	"JULIA_PROJECT",
	"LD_AUDIT",
	"LD_LIBRARY_PATH",
	"LD_PRELOAD",
	"LUA_CPATH",
	"LUA_PATH",
	"NODE_PATH",
	"PATH",
	"PERL5LIB",
	"PERLLIB",
	"PYENV_ROOT",
	"PYENV_VERSION",
	"PYTHONHOME",
	"PYTHONNOUSERSITE",
	"PYTHONPATH",
	"PYTHONSAFEPATH",
	"PYTHONUSERBASE",
	"RUBYLIB",
	"RUSTUP_HOME",
	"RUSTUP_TOOLCHAIN",
	"R_LIBS",
	"VIRTUAL_ENV",
	NULL,
};

static const char *const hash_seeds[] = {
	"PERL_HASH_SEED=0",
	"PERL_PERTURB_KEYS=0",
	"PYTHONHASHSEED=0",
	NULL,
};

static const char *const fixed[] = {
	/* Each variable costs the loader some work, so these two are never left out. */
	"HOME=/",
	"PATH=/usr/local/bin:/usr/bin:/bin",
	"LANG=C.UTF-8",
	"TZ=UTC",
	/* Or the first run would compile modules for the second. */
	"PYTHONDONTWRITEBYTECODE=1",
	NULL,
};

struct environment {
	ARRAY(char *) list;
};

static int by_text(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Return: the caller's "NAME=VALUE", or NULL. */
static const char *inherited(const char *name)
{
	const char *value = getenv(name);

	return value ? value - strlen(name) - 1 : NULL;
}

static bool put(struct environment *environment, const char *assignment)
{
	size_t prefix = strcspn(assignment, "=") + 1;
	char *copy = strdup(assignment);

	for (size_t i = 0; copy && i < environment->list.count; i++) {
		if (strncmp(environment->list.items[i], assignment, prefix) == 0) {
			free(environment->list.items[i]);
			environment->list.items[i] = copy;
			return true;
		}
	}
	if (copy && array_append(&environment->list, copy))
		return true;
	free(copy);
	return false;
}

/* Each of @entries is "NAME=VALUE", or "NAME" for the caller's value if it has one. */
static bool put_all(struct environment *environment, const char *const *entries)
{
	for (; entries && *entries; entries++) {
		const char *assignment = strchr(*entries, '=') ? *entries : inherited(*entries);

		if (assignment && !put(environment, assignment))
			return false;
	}
	return true;
}

static bool put_defaults(struct environment *environment, const char *const *extra)
{
	while (extra && *extra && strcmp(*extra, STEADY_ALL_VARIABLES) != 0)
		extra++;
	if (!put_all(environment, hash_seeds))
		return false;
	if (extra && *extra)
		return put_all(environment, (const char *const *)environ);
	return put_all(environment, fixed) && put_all(environment, kept);
}

char **steady_stable_environment(const char *const *extra, struct steady_error *error)
{
	struct environment environment = { 0 };

	for (const char *const *entry = extra; entry && *entry; entry++) {
		size_t length = strcspn(*entry, "=");

		if (!length || strcspn(*entry, " \t\r\n") < length) {
			error_set(
				error, EINVAL, "bad-variable",
				"\"%.*s\" is not a variable's name: it is empty or has white space",
				(int)length, *entry);
			error_set_remedy(error, "give NAME=VALUE, or NAME to pass on its value");
			return NULL;
		}
	}
	if (put_defaults(&environment, extra) && put_all(&environment, extra)) {
		array_sort(&environment.list, by_text);
		if (array_append(&environment.list, NULL))
			return environment.list.items;
	}
	for (size_t i = 0; i < environment.list.count; i++)
		free(environment.list.items[i]);
	free(environment.list.items);
	error_no_memory(error);
	return NULL;
}

void steady_stable_environment_free(char **environment)
{
	for (char **entry = environment; entry && *entry; entry++)
		free(*entry);
	free(environment);
}
