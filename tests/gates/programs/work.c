#include "work.h"

#include <stdlib.h>

#ifdef __x86_64__
#define COUNT_DOWN "1: dec %rdi\n jnz 1b\n ret\n"
#else
#define COUNT_DOWN "1: subs x0, x0, 1\n b.ne 1b\n ret\n"
#endif

#define DEFINE(name)                                                                       \
	__asm__(".pushsection .text\n.globl " #name "\n.type " #name ", %function\n" #name \
		":\n" COUNT_DOWN ".size " #name ", . - " #name "\n.popsection")

DEFINE(spin);
DEFINE(planted);

size_t work_size(void)
{
	return strtoul(getenv("WORK") ?: "1000", NULL, 10);
}
