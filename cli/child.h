/* Running the user's command, and the signals that arrive meanwhile. */
#ifndef CLI_CHILD_H
#define CLI_CHILD_H

#include <signal.h>
#include <steadycount/watch.h>

/* The last signal that asked this process to end, or 0. */
extern volatile sig_atomic_t child_interruption;
/* If set, the signal handler calls this too. */
extern void (*volatile child_on_interruption)(void);

/*
 * Outlive SIGINT, SIGQUIT, SIGTERM and SIGHUP, so that there is still a result. They interrupt
 * system calls, set child_interruption, and are passed on to a running command unless the terminal
 * sent them to it too. The calls below do this themselves.
 */
void child_catch_signals(void);

/* Start @argv, counted by @set. Return: 0, or an exit status if it failed or was interrupted. */
int child_spawn(struct steady_set *set, char *const argv[], char *const envp[]);
/* Wait for it, which stops @set. Return: its exit status, or 128 plus its signal. */
int child_wait(struct steady_set *set);
/* The same two for a watch. Waiting again gives the same status. */
int child_spawn_watched(struct steady_watch *watch, char *const argv[]);
int child_wait_watched(struct steady_watch *watch);

/* Call this first. The library may raise the limit on descriptors, and no command must see that. */
void child_note_limits(void);
/* Start @argv uncounted, to time the counting of something else. Return: as child_spawn(). */
int child_spawn_uncounted(char *const argv[], int *pid);
/* Return: as child_wait(). */
int child_wait_uncounted(void);

/* Return: why the last command could not be started, or NULL if it was. */
const struct steady_error *child_start_failure(void);
/* If there is such a reason, give it to @readings, whose set knows only that it never ran. */
void child_blame_start(struct steady_reading *readings, size_t count);

/* The signal that ended the last command waited for, or 0. */
int child_fatal_signal(void);

#endif
