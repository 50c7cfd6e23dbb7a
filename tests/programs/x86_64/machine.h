/* What the scenarios need to know of x86-64. */
#ifndef PROGRAMS_MACHINE_H
#define PROGRAMS_MACHINE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#define CONTEXT_PC(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RIP])
#define CONTEXT_ARGUMENT(context) (((ucontext_t *)(context))->uc_mcontext.gregs[REG_RDI])

/* Write a function that returns @value in @padding + 2 instructions. Return: its size. */
static inline size_t write_function(void *code, uint16_t value, size_t padding)
{
	uint8_t *at = code;

	for (size_t i = 0; i < padding; i++)
		at = mempcpy(at, "\x48\xb8........", 10); /* movabs $..., %rax */
	at = mempcpy(at, (uint8_t[]){ 0xb8, value, value >> 8, 0, 0, 0xc3 }, 6); /* mov; ret */
	return at - (uint8_t *)code;
}

#endif
