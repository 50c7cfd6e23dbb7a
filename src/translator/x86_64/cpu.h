/* What this CPU and kernel offer the engine. */
#ifndef TRANSLATOR_X86_64_CPU_H
#define TRANSLATOR_X86_64_CPU_H

#include "translator/engine/sys.h"

/* Whether the fs and gs bases can be set without a system call. */
extern HIDDEN bool cpu_has_fsgsbase;
extern HIDDEN bool cpu_has_xsave;
/* Whether the instruction loop is as quick as other branches. */
extern HIDDEN bool cpu_has_fast_loop;

struct wide_vectors {
	bool usable;	  /* AVX-512 is there, and on a CPU that does not slow down for it */
	size_t zmm31, k7; /* their places in a signal's frame */
};

const struct wide_vectors *cpu_wide_vectors(void);

uintptr_t cpu_fs_base(void);
void cpu_set_fs_base(uintptr_t base);
uintptr_t cpu_gs_base(void);

/* Where translated code goes to leave the cache. A gate's address is in r11. */
extern HIDDEN const char isa_exit[], isa_gate_exit[];

/* Answer cpuid, or else xgetbv, as the stable CPU. */
void stable_identify(uint64_t *registers, bool is_cpuid);

#endif
