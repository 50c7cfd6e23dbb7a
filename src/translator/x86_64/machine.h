/* The sizes and registers of x86-64, as the shared engine sees them. */
#ifndef TRANSLATOR_X86_64_MACHINE_H
#define TRANSLATOR_X86_64_MACHINE_H

#include "translator/engine/sys.h"

#include <elf.h>

#define ISA_ELF_MACHINE EM_X86_64
#define ISA_CALL_OUT_SIZE 4
#define ISA_INSTRUCTION_SIZE 16 /* holds the longest */
#define ISA_SYSCALL_SIZE 2
#define ISA_STACK_POINTER RSP
#define ISA_RETURN_LOADS true
#define ISA_RETURN_SIZE 8 /* what a call pushes */
#define ISA_FRAME_REGISTERS_SIZE (23 * 8)
#define ISA_REACH (7 * GiB / 4) /* how far a chunk may be from code whose operands it reaches */
#define ISA_CHUNK_CODE (2 * MiB)
#define ISA_STUB_SIZE 24
#define ISA_STUB_JUMP_SIZE 6
#define ISA_TRACE_ALIGNMENT 16
#define ISA_LOOKUP_SIZE 65536
/* These need no code of their own. */
#define ISA_FREE_EVENTS ((1U << TRANSLATOR_REP_ITERATIONS) - 1)
#define ISA_FETCHES_OWN_STORES true /* a store can change the very next instruction */
/* Below the launcher, which is at 0x555555554000 where addresses are not random. */
#define ISA_STABLE_PROGRAM_BASE 0x555055554000
/* Below the kernel's own choices, in the range from 0x7e8000000000 that every sanitizer allows. */
#define ISA_STABLE_STACK_TOP 0x7ef000000000
#define ISA_STABLE_MAPPINGS_TOP (ISA_STABLE_STACK_TOP - 64 * GiB)
#define ISA_STABLE_MAPPINGS_SIZE (384 * GiB)

/* With this flag set, as Java does to identify the CPU, any misaligned access faults. */
#define ALIGNMENT_CHECK 0x40000

typedef uint64_t unaligned64 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned32 __attribute__((aligned(1), may_alias));

/* clang-format off */
enum {
	RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15,
	NO_REGISTER
};
/* clang-format on */

struct context {
	uint64_t registers[16];
	uint64_t flags;
	uintptr_t pc;
	bool vectors_spilled; /* a signal's frame has yet to be given them back */
};

#define ISA_HAS_THREAD_STATE
struct isa_thread {
	uint64_t vector[8] __attribute__((aligned(64)));
	uint64_t k7;
};

/* What an instruction needs beyond being copied. */
enum form {
	FORM_PLAIN,
	FORM_NOP,
	FORM_REP,
	FORM_POP_FLAGS,
	FORM_XSAVE,	   /* and the others that take a mask of components in eax */
	FORM_SHORT_BRANCH, /* loop and jrcxz, which have no 32-bit form */
	FORM_TRANSACTION,  /* xbegin */
	FORM_IDENTIFY,	   /* cpuid and xgetbv */
	FORM_PAUSE,
	FORM_COUNTER,	    /* rdtsc and rdtscp */
	FORM_RETURN_AND_POP /* ret imm16 */
};

/* All that follows from an instruction's bytes before its displacement and immediate. */
struct isa_shape {
	uint32_t length : 4;
	uint32_t flow : 4;
	uint32_t form : 4;
	uint32_t modrm : 4;	    /* its offset */
	uint32_t relative_size : 3; /* of a direct branch's displacement, which comes last */
	uint32_t dead : 5;	    /* a register that it overwrites unread, with no way to fault */
	uint32_t spare : 4;	    /* a register that can stand in for rip in its operand */
	uint32_t rex_xb : 2;
	uint32_t changes_pair : 2; /* bit 0 for r10, bit 1 for r11 */
	bool rip_relative : 1;
	bool kills_flags : 1, reads_flags : 1;
	bool ignores_flags : 1; /* known neither to read nor to write them */
	bool may_fault : 1;	/* it reaches beyond the stack and its module */
	bool loads : 1, stores : 1;
	bool only_compares : 1;
	bool fs : 1, address32 : 1;
	uint8_t key_size : 3;	     /* how many bytes all this follows from, or 0 if over seven */
	uint8_t changes_cursors : 2; /* bit 0 for r8, bit 1 for r9 */
	uint16_t mentions;	     /* a bit for each general register that it may read or write */
};

static inline int32_t displacement_at(const void *code)
{
	return (int32_t) * (const unaligned32 *)code;
}

static inline size_t isa_lookup_index(uintptr_t pc)
{
	return (uint16_t)pc;
}

static inline uintptr_t context_sp(const struct context *context)
{
	return context->registers[RSP];
}

static inline long context_syscall(const struct context *context)
{
	return (int)context->registers[RAX];
}

static inline uint64_t context_argument(const struct context *context, int index)
{
	static const uint8_t order[] = { RDI, RSI, RDX, R10, R8, R9 };

	return context->registers[order[index]];
}

static inline long context_result(const struct context *context)
{
	return (long)context->registers[RAX];
}

static inline void context_set_result(struct context *context, long result)
{
	context->registers[RAX] = result;
}

#endif
