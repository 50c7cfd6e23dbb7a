/* The calling convention of x86-64, as seen at a function's entry. */
#ifndef TRANSLATOR_X86_64_CALLS_H
#define TRANSLATOR_X86_64_CALLS_H

#include "machine.h"

/* A function that returns a large object is given its address, as a hidden first parameter. */
#define CALL_RESULT_REGISTER RDI
#define CALL_RESULT_PARAMETERS 1

static inline uintptr_t *call_return_address(struct context *context)
{
	return (uintptr_t *)context->registers[RSP];
}

/* Return: where the integer or pointer parameter @index, from 0 to 7, is. */
static inline uint64_t *call_parameter(struct context *context, int index)
{
	static const uint8_t order[] = { RDI, RSI, RDX, RCX, R8, R9 };

	return index < 6 ? &context->registers[order[index]]
			 : call_return_address(context) + index - 5;
}

/* Call @function, which is to return to the context's pc. That must be just after a call. */
static inline void call_function(struct context *context, uintptr_t function)
{
	context->registers[RSP] -= ISA_RETURN_SIZE;
	*call_return_address(context) = context->pc;
	context->pc = function;
}

/* The engine leaves the program's floating-point registers in the CPU. */
static inline void call_set_double_parameter(uint64_t bits)
{
	__asm__ volatile("movq %0, %%xmm0" : : "r"(bits));
}

#endif
