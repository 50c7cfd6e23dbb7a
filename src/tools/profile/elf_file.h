/* Opening an object and its separate debug file, from this machine's disks alone. */
#ifndef TOOLS_PROFILE_ELF_FILE_H
#define TOOLS_PROFILE_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "base/objects.h"

/* Each returns a handle that holds no descriptor, to release with elf_end(), or NULL. */
Elf *elf_file_open(const char *path);
Elf *elf_file_open_debug(Elf *elf, const char *path);

/* Return: the section called @name, or NULL. */
Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);

/* If @path is a C library, describe its release and build in @text. */
bool elf_file_describe_libc(const char *path, char *text, size_t size);

#endif
