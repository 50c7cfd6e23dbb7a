/* Temporary copies of two versions of a git checkout, and uncounted commands that run in them. */
#ifndef CLI_ANALYSIS_VERSIONS_H
#define CLI_ANALYSIS_VERSIONS_H

#include <stdbool.h>
#include <steadycount.h>

enum version {
	VERSION_BASE,
	VERSION_HEAD,
	VERSION_COUNT
};

struct versions {
	char *folder;		    /* holds all that is made */
	char *roots[VERSION_COUNT]; /* of equal length, as a path's length can move a count */
	char *commit;		    /* the merge base */
	char *checkout;		    /* the root of the user's working tree */
	char *subfolder;	    /* the working directory within it: "", or ends with "/" */
	/* The checkout's files that differ from the base's. Each ends with NUL, and "" ends all. */
	char *changed;
	int cleaner, cleaner_pipe; /* the process that removes @folder once the pipe closes */
};

/*
 * Copy the merge base of HEAD and @revision, and the working tree. Release @versions in any case.
 * Return: 0 or a negative errno value; -EINVAL if the mistake is the user's.
 */
int versions_copy(struct versions *versions, const char *revision, struct steady_error *error);
/* Make the working directory the one that corresponds to the user's. Return: as above. */
int versions_enter(const struct versions *versions, enum version version,
		   struct steady_error *error);
/* Run a shell command with no input, and show its output only if it fails. Return: its status. */
int versions_build(const struct versions *versions, const char *command);
/* Remove the copies. */
void versions_release(struct versions *versions);

#endif
