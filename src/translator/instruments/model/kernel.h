/* What system calls cost. */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_KERNEL_H
#define TRANSLATOR_INSTRUMENTS_MODEL_KERNEL_H

#include "translator/instruments/model/pages.h"

struct finished_syscall {
	long number;
	uint64_t arguments[4];
	long result;
};

/* Return: its cycles. The pages that it gave the process are renewed. @heap_end follows brk. */
uint64_t kernel_cycles(const struct finished_syscall *call, struct pages *pages,
		       uintptr_t *heap_end);

#endif
