/* What the parts of the region translator share. */
#ifndef TRANSLATOR_REGION_REGIONS_H
#define TRANSLATOR_REGION_REGIONS_H

#include "translator/engine/engine.h"
#include "translator/engine/family.h"

#define INITIAL_EXEC __attribute__((tls_model("initial-exec")))

/* The calling thread's state; and the same while uncounted calls return into the cache. */
extern __thread INITIAL_EXEC struct thread *own_thread, *translator_held;

/* client.c, which runs on the engine's terms. The functions need the lock. */
extern const struct client region_client;
/* Return: a thread on @stack, or NULL if there is no memory. */
struct thread *thread_create(struct stack *stack);
/* @thread has ended, perhaps inside a region. */
void thread_end(struct thread *thread);

/* faults.c: a fault's handler must see the program's addresses, and is part of the count. */
/* Return: the field rseq_cs of the calling thread's rseq area, or NULL if it has none. */
uint64_t *current_sequence(void);
void faults_look(void);
void faults_hold(void);
/* Return: false if a handler may have run natively since the hold. */
bool faults_release(void);
/* Undo the hold of a thread that has ended. */
void faults_drop(void);
/* Stand in for every handler, or stop doing so. This needs the engine's lock. */
void faults_hold_for_members(bool wanted);
void faults_note_installed(int number);
void faults_after_fork(void);

/*
 * modules.c: bring the engine up to date with what the dynamic linker has loaded. @instructions is
 * the size of the thread's last region.
 */
void modules_refresh(bool all, uint64_t instructions);
/* Look for patches that running regions have missed. */
void modules_check(void);
void modules_before_fork(void);
void modules_in_parent(void);
void modules_in_child(void);

#endif
