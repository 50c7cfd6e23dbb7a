/* What the launcher tells the scheduler. Each call does nothing for a thread that takes no turns.
 */
#ifndef TRANSLATOR_TURNS_TURNS_H
#define TRANSLATOR_TURNS_TURNS_H

#include "translator/engine/engine.h"
#include "translator/turns/schedule.h"

/* A new program is about to start, on the thread that called exec. */
void turns_start_program(struct ledger *ledger, struct thread *thread, bool is_go);
/* These two are the parent's and the child's side of a clone with @flags. */
void turns_create_child(struct thread *child, struct thread *parent, uint64_t flags);
void turns_start_child(struct thread *child, uint64_t flags, bool in_own_namespace);
void turns_end_thread(struct thread *thread);

/* This must see each system call first. */
enum syscall_outcome turns_syscall(struct thread *thread);
/* And this last: it takes the calls that show the machine or a file's time, and a native exec. */
enum syscall_outcome turns_syscall_last(struct thread *thread);
void turns_handler_entered(struct thread *thread, int number);

/* As in struct client. */
void turns_count_out(struct thread *thread);
bool turns_pause(struct thread *thread);
bool turns_read_counter(struct thread *thread, uint64_t *ns);
unsigned turns_cpu_of(const struct thread *thread);

/* The thread is reading from a file with @status, which may be fed from outside the run. */
struct stat;
void turns_note_input(const struct stat *status);

#endif
