/*
 * A scenario is a function that checks its own behaviour, and does a known number of units of work.
 * It runs natively, under stat, in a region, and in a region under stat. All else that it runs is
 * less than a unit, so a count shows whether any work was lost or counted twice.
 */
#ifndef PROGRAMS_SCENARIO_H
#define PROGRAMS_SCENARIO_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <steadycount.h>

#include "check.h"
#include "machine.h"

#define UNIT 10000000L /* instructions */
#define MIB (1024L * 1024)
#define ANY 1000000 /* slack, for a scenario that waits in a loop */

enum scenario_kind {
	ANYWHERE,
	NO_REGION,   /* it ends the process, or checks what only stat promises */
	OWN_REGIONS, /* it uses the library itself */
	HELPER,	     /* other scenarios or tests run it */
};

struct scenario {
	const char *name;
	void (*run)(void);
	void (*prepare)(void); /* runs before the region begins */
	enum scenario_kind kind;
	int own;	     /* units on the calling thread */
	int threads;	     /* units on the threads that it starts */
	int elsewhere;	     /* units in other programs, processes and asynchronous handlers */
	int slack;	     /* how many more units a count may hold */
	int status;	     /* as a shell gives it */
	bool leaves;	     /* a region may call itself partial */
	const char *escapes; /* stat must call it partial, and name this program */
};

#define SCENARIO(label, ...)                                                                      \
	static void label(void);                                                                  \
	__attribute__((used, section("scenarios"))) static const struct scenario *label##_entry = \
		&(const struct scenario){ .name = #label, .run = label, __VA_ARGS__ };            \
	static void label(void)

/* From machine.S. */
void spin(long rounds); /* 2 * rounds + 1 instructions */
int load(const void *address);
void invalid(void);
void jump_forever(void);
int patchable(void); /* returns 1, from a page of its own */
extern const char spin_end[], load_site[], invalid_site[];

typedef void signal_handler(int signal, siginfo_t *info, void *context);
typedef int generated_function(void);

extern char program_path[];
extern char **arguments; /* those after the scenario's name */

void work(void); /* one unit */
void *work_in_thread(void *result);
pthread_t start_thread(void *(*function)(void *), void *argument);
void *join_thread(pthread_t thread);
pid_t start_child(void (*function)(void));
/* Return: the child's status, as a shell gives it. */
int wait_for(pid_t child);
void handle(int signal, signal_handler *handler, int flags);
void mask_signal(int how, int signal);
/* Send SIGALRM after @first microseconds, and then each @interval. */
void set_timer(long first, long interval);
void *map(size_t size, int access);
/* A line of /proc/self/status such as "VmRSS", in bytes. */
long memory_use(const char *name);
/* A new file in the working directory. */
void write_file(const char *path, const void *bytes, size_t size, int mode);
void copy_file(const char *from, const char *to, int mode);
/* A file that was built beside this program. The text lasts until the next call. */
const char *sibling(const char *name);

struct steady_set *open_instructions(bool threads);
/* The set's instructions, which must be counted. */
uint64_t instructions(struct steady_set *set);
/* Check for @units of work, or no more than that if @may_be_partial and the reading says so. */
void check_units(struct steady_set *set, int units, int slack, bool may_be_partial);

#endif
