/* The calling convention of arm64, as seen at a function's entry. */
#ifndef TRANSLATOR_ARM64_CALLS_H
#define TRANSLATOR_ARM64_CALLS_H

#include "machine.h"

/* A function that returns a large object is given its address, which is not a parameter. */
#define CALL_RESULT_REGISTER 8
#define CALL_RESULT_PARAMETERS 0

static inline uintptr_t *call_return_address(struct context *context)
{
	return &context->registers[LINK];
}

/* Return: where the integer or pointer parameter @index, from 0 to 7, is. */
static inline uint64_t *call_parameter(struct context *context, int index)
{
	return &context->registers[index];
}

/* Call @function, which is to return to the context's pc. That must be just after a call. */
static inline void call_function(struct context *context, uintptr_t function)
{
	*call_return_address(context) = context->pc;
	context->pc = function;
}

/* The engine leaves the program's floating-point registers in the CPU. */
static inline void call_set_double_parameter(uint64_t bits)
{
	register uint64_t x0 __asm__("x0") = bits;

	__asm__ volatile(".inst 0x9e670000" : : "r"(x0)); /* fmov d0, x0 */
}

#endif
