/* What the arm64 files share, assembly included. */
#ifndef TRANSLATOR_ARM64_CPU_H
#define TRANSLATOR_ARM64_CPU_H

#include "translator/engine/offsets.h"

/* Offsets in struct thread. */
#define SAVED(index) (THREAD_CONTEXT + 8 * (index))
#define SAVED_SP SAVED(31)
#define SAVED_PC SAVED(32)
#define SAVED_FLAGS SAVED(33)
#define SPILL_BORROWED (THREAD_SPILL + 8) /* two registers */
#define SPILL_TABLE (THREAD_SPILL + 24)
#define SPILL_TID (THREAD_SPILL + 32)
/* 32 bits: the bytes in a saved vector, or 0, with STREAMING_BIT. After them comes FPSR. */
#define SPILL_VECTORS (THREAD_SPILL + 40)
#define STREAMING_BIT 16

/* The top of each engine stack is a signal frame, which is also where scalable vectors are kept. */
#define OWN_FRAME_SIZE 12288
#define OWN_FRAME_VECTORS 1184

/* Bits of cpu_extensions. */
#define SVE_BIT 0
#define SME_BIT 1

#ifndef __ASSEMBLER__
#include "translator/engine/thread.h"

#define SPILLED(thread, offset) ((thread)->spill[((offset)-THREAD_SPILL) / 8])

/* The extensions that the CPU has, and those of them that translated code has used. */
extern HIDDEN uint8_t cpu_extensions, cpu_extensions_used;

/* Whether the instruction is left to isa_emulate(). */
bool stable_emulates(uint32_t word);
/* Return: false if a stable run reads the system register itself. */
bool stable_register(uint32_t mrs, uint64_t *value);

/* switch.S */
extern HIDDEN const char isa_exit[], isa_exit_for_syscall[], isa_uncounted_call[];
NORETURN void switch_to_destination(struct thread *thread);
void switch_load_vectors(struct thread *thread);
void switch_store_floats(__uint128_t registers[32]);
NORETURN void switch_sigreturn(void *frame);

/* frame.c: have the kernel load the context, the vectors and the signal mask all at once. */
NORETURN void frame_enter(struct thread *thread);
#endif

#endif
