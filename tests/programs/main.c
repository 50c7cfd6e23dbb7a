/* Makes a whole program of a body that needs the C library. */
#include <elf.h>
#include <stdint.h>

typedef int start_function(void *main, int argc, char **argv, void *init, void *fini,
			   void *linker_fini, void *stack_end);

int body(void);
start_function libc_start __asm__("__real___libc_start_main");
start_function start __asm__("__wrap___libc_start_main");

/* The platform's name lies at random on the stack, and strlen does more near the end of a page. */
int start(void *main, int argc, char **argv, void *init, void *fini, void *linker_fini,
	  void *stack_end)
{
	char **variable = argv + argc + 1;

	while (*variable)
		variable++;
	for (Elf64_auxv_t *entry = (Elf64_auxv_t *)(variable + 1); entry->a_type; entry++)
		if (entry->a_type == AT_PLATFORM)
			entry->a_un.a_val = (uintptr_t) "fixed";
	return libc_start(main, argc, argv, init, fini, linker_fini, stack_end);
}

int main(void)
{
	/* The path through memset can depend on the stack's alignment, which is random. */
	volatile char padding[16 + (uintptr_t)__builtin_frame_address(0) % 256];

	padding[0] = 0;
	return body() + padding[0];
}
