/* What the scenarios need to know of arm64. */
#ifndef PROGRAMS_MACHINE_H
#define PROGRAMS_MACHINE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <ucontext.h>

#define CONTEXT_PC(context) (((ucontext_t *)(context))->uc_mcontext.pc)
#define CONTEXT_ARGUMENT(context) (((ucontext_t *)(context))->uc_mcontext.regs[0])

/* Write a function that returns @value in @padding + 2 instructions. Return: its size. */
static inline size_t write_function(void *code, uint16_t value, size_t padding)
{
	char *at = code;

	for (size_t i = 0; i <= padding; i++)
		at = mempcpy(at, &(uint32_t){ 0x52800000 | value << 5 }, 4); /* mov w0, value */
	at = mempcpy(at, &(uint32_t){ 0xd65f03c0 }, 4);			     /* ret */
	__builtin___clear_cache(code, at);
	return at - (char *)code;
}

#endif
