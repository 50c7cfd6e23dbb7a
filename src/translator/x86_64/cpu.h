/* What this CPU and kernel offer the engine. */
#ifndef TRANSLATOR_X86_64_CPU_H
#define TRANSLATOR_X86_64_CPU_H

#include "translator/engine/sys.h"

/* Whether the fs and gs bases can be set without a system call. */
extern HIDDEN bool cpu_has_fsgsbase;
extern HIDDEN bool cpu_has_xsave;
/* On AMD's Zen, loop is as quick as other branches, and SSE code mixes with AVX at no cost. */
extern HIDDEN bool cpu_is_zen;

/* Parts of the state that xsave keeps. */
#define AVX_COMPONENT 0x04
#define AVX512_COMPONENTS 0xe0

/* The vector registers that can be borrowed without slowing the program down. */
struct spare_vectors {
	enum {
		SPARE_NONE,
		SPARE_YMM15,
		SPARE_ZMM31, /* and k7 */
	} kind;
	size_t zmm31, k7; /* their places in a signal's frame */
};

const struct spare_vectors *cpu_spare_vectors(void);

uintptr_t cpu_fs_base(void);
void cpu_set_fs_base(uintptr_t base);

/* Where translated code goes to leave the cache. An uncounted call's address is in r11. */
extern HIDDEN const char isa_exit[], isa_uncounted_call[];

/* Answer cpuid, or else xgetbv, as the stable CPU. */
void stable_identify(uint64_t *registers, bool is_cpuid);

#endif
