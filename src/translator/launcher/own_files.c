/* The launcher's program and libraries. */
#include "translator/engine/exec.h"
#include "translator/launcher/process.h"

#include <link.h>

static int adopt(struct dl_phdr_info *file, size_t size, void *context)
{
	const char ***next_library = context;
	uintptr_t start = UINTPTR_MAX, end = 0;

	for (const Elf64_Phdr *at = file->dlpi_phdr; at < file->dlpi_phdr + file->dlpi_phnum;
	     at++) {
		if (at->p_type == PT_LOAD) {
			start = smaller(start,
					align_down(file->dlpi_addr + at->p_vaddr, page_size));
			end = larger(end, file->dlpi_addr + at->p_vaddr + at->p_memsz);
		}
	}
	if (start != process.vdso_start)
		memory_adopt((void *)start, end - start);
	if (file->dlpi_name[0] == '/' && *next_library < exec_libraries + MOST_LAUNCHER_LIBRARIES)
		*(*next_library)++ = file->dlpi_name;
	return 0;
}

void own_files_adopt(void)
{
	const char **next_library = exec_libraries;

	dl_iterate_phdr(adopt, &next_library);
}
