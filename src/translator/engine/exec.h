/* Following an exec: the launcher is run in the program's place, and told what to load. */
#ifndef TRANSLATOR_ENGINE_EXEC_H
#define TRANSLATOR_ENGINE_EXEC_H

#include "translator/engine/filter.h"
#include "translator/engine/ledger.h"

/*
 * The value is what handoff.h describes; then, each followed by a comma, the ledger's ID, the slot,
 * the signals to unblock, the descriptor plus one and the name's length; then name and path.
 */
#define HANDOFF_VARIABLE "STEADYCOUNT_LAUNCH="
/* The kernel takes one rseq area a thread, and it must be the program's. */
#define LAUNCHER_TUNABLES "GLIBC_TUNABLES=glibc.pthread.rseq=0"
/* The program's settings for its dynamic linker are hidden from the launcher's by this bit. */
#define DISGUISE 0x80

struct exec_call {
	const char *path; /* that can be opened */
	const char *name; /* as the program will see it in AT_EXECFN */
	char *const *argv, *const *envp;
	int fd;		  /* that @path needs, for the launcher to close; or -1 */
	uint64_t unblock; /* signals that the caller has blocked only for the exec */
	void **scratch;	  /* where to leave memory that outlives a vfork child's exec */
	size_t *scratch_size;
	const struct filter *filter; /* the thread's newest */
};

/* The launcher is not run where it could not open these, as its dynamic linker would give up. */
#define MOST_LAUNCHER_LIBRARIES 8
extern HIDDEN const char *exec_libraries[MOST_LAUNCHER_LIBRARIES];

/*
 * Return: only if the program must be left to the kernel, which may refuse it. Then @thread's
 * escape says why, and its program names it.
 */
void exec_follow(struct ledger *ledger, struct thread *thread, const struct exec_call *call);

/* Whether the launcher's dynamic linker would act on @variable, were its first letter @first. */
bool exec_concerns_linker(char first, const char *variable);

#endif
