/* The sizes and registers of arm64, as the shared engine sees them. */
#ifndef TRANSLATOR_ARM64_MACHINE_H
#define TRANSLATOR_ARM64_MACHINE_H

#include "translator/engine/sys.h"

#include <elf.h>

#define ISA_ELF_MACHINE EM_AARCH64
#define ISA_INSTRUCTION_SIZE 4
#define ISA_CALL_OUT_SIZE 8
#define ISA_SYSCALL_SIZE 4
#define ISA_STACK_POINTER 31
#define ISA_RETURN_LOADS false
#define ISA_RETURN_SIZE 0 /* what a call pushes */
#define ISA_FRAME_REGISTERS_SIZE (35 * 8)
#define ISA_REACH (7 * GiB / 2) /* how far a chunk may be from code whose operands it reaches */
#define ISA_CHUNK_CODE (2 * MiB)
#define ISA_STUB_SIZE 24
#define ISA_STUB_JUMP_SIZE 12
#define ISA_TRACE_ALIGNMENT 8
#define ISA_LOOKUP_SIZE 65536
/* These need no code of their own. */
#define ISA_FREE_EVENTS                                              \
	(1U << TRANSLATOR_INSTRUCTIONS | 1U << TRANSLATOR_SYSCALLS | \
	 1U << TRANSLATOR_REP_ITERATIONS)
#define ISA_FETCHES_OWN_STORES false /* not before an isb, which ends a trace */
/* The smallest address space that kernels are commonly built with has 39 bits. */
#define ISA_STABLE_PROGRAM_BASE 0x2000000000
#define ISA_STABLE_STACK_TOP 0x7000000000
#define ISA_STABLE_MAPPINGS_TOP (ISA_STABLE_STACK_TOP - 16 * GiB)
#define ISA_STABLE_MAPPINGS_SIZE (56 * GiB)

/* Translated code takes two registers. The program's own values of them stay in the context. */
enum {
	SCRATCH = 17,
	THREAD = 18,
	LINK = 30,
	ZERO = 31,
};

struct context {
	uint64_t registers[31];
	uintptr_t sp, pc;
	uint64_t flags;
};

/* What an instruction needs beyond being copied. */
enum form {
	FORM_PLAIN,
	FORM_LOAD_EXCLUSIVE,
	FORM_STORE_EXCLUSIVE,
	FORM_NOP,
	FORM_CONSTANT, /* it puts its target in a register */
	FORM_LITERAL,  /* it loads from its target */
};

struct isa_shape {
	uint32_t word;
	uint32_t mentions; /* a bit for each general register that it may read or write */
	enum form form;
};

static inline size_t isa_lookup_index(uintptr_t pc)
{
	return (uint16_t)pc;
}

static inline uintptr_t context_sp(const struct context *context)
{
	return context->sp;
}

static inline long context_syscall(const struct context *context)
{
	return (int)context->registers[8];
}

static inline uint64_t context_argument(const struct context *context, int index)
{
	return context->registers[index];
}

static inline long context_result(const struct context *context)
{
	return (long)context->registers[0];
}

static inline void context_set_result(struct context *context, long result)
{
	context->registers[0] = result;
}

#endif
