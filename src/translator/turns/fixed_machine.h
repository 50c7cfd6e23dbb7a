/* The one machine that a stable run sees, so that runtimes size their pools and heaps alike. */
#ifndef TRANSLATOR_TURNS_FIXED_MACHINE_H
#define TRANSLATOR_TURNS_FIXED_MACHINE_H

#include "translator/engine/engine.h"
#include "translator/engine/isa.h"

/* The texts in fixed_files.c say the same. */
#define MACHINE_CPU_MASK ((1U << STABLE_CPUS) - 1)
#define MACHINE_MEMORY (8 * GiB)
#define MACHINE_FREE_MEMORY (7 * GiB)

enum syscall_outcome syscall_machine(struct thread *thread);
/* Return: the mask of the CPUs that the thread believes that it may use. */
unsigned machine_cpus_of(const struct thread *thread);
/* For an open whose path is argument @index, with its flags next. */
enum syscall_outcome machine_open(struct thread *thread, int index);

#endif
