/*
 * Calling Zydis, and so libc, between the program's instructions. They use vector registers, and
 * read a stack canary through fs, which the program may have unset.
 */
#include "cpu.h"
#include "decode.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"

/* x87, SSE, AVX and AVX-512: all that libc's string functions touch. */
#define VECTOR_COMPONENTS 0xe7

static struct {
	uint8_t vectors[4096] __attribute__((aligned(64)));
	bool active;
	uintptr_t program_fs;
	uint64_t own_fs[8];
} library;

void decode_enter_library(void)
{
	if (library.active)
		return;
	library.active = true;
	if (cpu_has_xsave)
		__asm__ volatile("xsave64 %0"
				 : "+m"(library.vectors)
				 : "a"(VECTOR_COMPONENTS), "d"(0));
	else
		__asm__ volatile("fxsave64 %0" : "+m"(library.vectors));
	library.program_fs = cpu_fs_base();
	/* A region keeps its own, which libc has set up, for handlers that run natively. */
	if (!engine.regions)
		cpu_set_fs_base((uintptr_t)library.own_fs);
}

void isa_decode_end(void)
{
	if (!library.active)
		return;
	library.active = false;
	if (!engine.regions)
		cpu_set_fs_base(library.program_fs);
	if (cpu_has_xsave)
		__asm__ volatile("xrstor64 %0"
				 :
				 : "m"(library.vectors), "a"(VECTOR_COMPONENTS), "d"(0));
	else
		__asm__ volatile("fxrstor64 %0" : : "m"(library.vectors));
}
