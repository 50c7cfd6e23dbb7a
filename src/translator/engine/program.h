/* Working out, as the kernel would, what an exec is going to run. */
#ifndef TRANSLATOR_ENGINE_PROGRAM_H
#define TRANSLATOR_ENGINE_PROGRAM_H

#include "translator/engine/thread.h"

#include <elf.h>
#include <linux/limits.h>

#define SCRIPT_DEPTH 5
#define SCRIPT_LINE 256
#define MOST_SEGMENTS 128

struct program {
	const char *path; /* of the ELF file at the end of any chain of scripts */
	/* What the scripts put before the arguments, last first. */
	const char *words[2 * SCRIPT_DEPTH];
	size_t word_count;
	char lines[SCRIPT_DEPTH + 1][SCRIPT_LINE];
};

/* The headers of an ELF file that this machine runs natively. */
struct elf_file {
	Elf64_Ehdr header;
	Elf64_Phdr segments[MOST_SEGMENTS];
	char interpreter[PATH_MAX]; /* empty if it has none */
};

/* Return: why the launcher cannot run @path, if it cannot. The kernel may well refuse it too. */
enum escape program_find(struct program *program, const char *path);
bool elf_read(struct elf_file *file, int fd);

#endif
