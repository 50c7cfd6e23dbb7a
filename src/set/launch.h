/* Running a command as execvp() would, held until its counters are ready. */
#ifndef SET_LAUNCH_H
#define SET_LAUNCH_H

#include <limits.h>

#include "set/usage.h"
#include "translator/translator.h"

struct launch {
	char *const *argv, *const *envp;
	struct translator_run *run; /* NULL to run natively */
	const struct cpus *pin;
	bool ignore_children; /* give the command SIGCHLD ignored */
	unsigned usage_items;
	/* Called once @pid is known and before the exec, perhaps on another thread. */
	void (*prepare)(const struct launch *launch, void *context);
	void *context;
	/* The rest is filled in. */
	char path[PATH_MAX];
	pid_t pid;
	int parent_end, child_end; /* of a socket */
	struct usage baseline;	   /* of the child, just before its exec */
};

/* Return: 0 once the child has made its exec, or a negative errno value with no child left. */
int launch_command(struct launch *launch, struct steady_error *error);

#endif
