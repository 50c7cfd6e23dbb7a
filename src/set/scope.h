/* A set's options, checked, and whose work they say to count. */
#ifndef SET_SCOPE_H
#define SET_SCOPE_H

#include "perf/target.h"
#include "set/usage.h"

struct scope {
	struct steady_options options; /* without its strings */
	struct target target;
	struct usage_subject subject;
	bool calling_thread;
	bool can_translate;
	bool must_translate;   /* for an option that only the translator has */
	bool under_translator; /* an outer one runs the work, whatever this set does */
	bool pinned;
	int pidfd;
	struct cpus cpus, pin;
	char *text;
};

/* Return: 0 or a negative errno value. Close @scope either way. */
int scope_open(struct scope *scope, const struct steady_options *options,
	       struct steady_error *error);
void scope_close(struct scope *scope);
/* Follow the process @pid, which is a command or the one that the options name. */
void scope_follow(struct scope *scope, pid_t pid);
bool scope_target_ended(const struct scope *scope);
/* Wait for the delay in the options, or until the target ends. */
void scope_delay(const struct scope *scope);

#endif
