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
	/* The rest is filled in. */
	char path[PATH_MAX];
	pid_t pid;
	int channel;
	struct usage baseline; /* of the child, just before its exec */
};

/* Find the program, and fork. Return: 0, or a negative errno value with no child left. */
int launch_hold(struct launch *launch, struct steady_error *error);
/* Let the child exec, and wait until it has. Return: as above. */
int launch_release(struct launch *launch, struct steady_error *error);
/* Whether an exec of the program leaves a task that others may not inspect. */
bool launch_is_privileged(const struct launch *launch);

#endif
