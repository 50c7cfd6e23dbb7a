/* The program's system calls. Most go to the kernel untouched, from the program's own stack. */
#ifndef TRANSLATOR_ENGINE_SYSCALLS_H
#define TRANSLATOR_ENGINE_SYSCALLS_H

#include "translator/engine/engine.h"

NORETURN void syscall_dispatch(struct thread *thread);
/* Go on natively, from just before the system call. */
NORETURN void syscall_leave(struct thread *thread, enum escape why);

/* Make the context's system call here. It must be one that no signal interrupts. */
long syscall_make(const struct context *context);

static inline enum syscall_outcome syscall_done(struct thread *thread, long result)
{
	context_set_result(&thread->context, result);
	return SYSCALL_DONE;
}

/* Calls that change mappings. */
enum syscall_outcome syscall_memory(struct thread *thread);
/* Make the context's mmap, at @address and with @flags in place of its own. Needs no lock. */
long syscall_mmap(const struct context *context, uintptr_t address, int flags);

enum syscall_outcome syscall_mlockall(struct thread *thread);

/* Calls that start threads and processes. */
enum syscall_outcome syscall_clone(struct thread *thread);
NORETURN void clone_started(struct thread *child);

#endif
