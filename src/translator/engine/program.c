#include "translator/engine/program.h"

#include "translator/engine/text.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_exactly(int fd, void *buffer, size_t size, uint64_t offset)
{
	return sys(SYS_pread64, fd, buffer, size, offset) == (long)size;
}

bool elf_read(struct elf_file *file, int fd)
{
	const Elf64_Ehdr *header = &file->header;
	bool loads = false;

	if (!read_exactly(fd, &file->header, sizeof(*header), 0) ||
	    !text_after((const char *)header->e_ident, ELFMAG) ||
	    header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != ISA_ELF_MACHINE ||
	    (header->e_type != ET_EXEC && header->e_type != ET_DYN) ||
	    header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > MOST_SEGMENTS ||
	    !read_exactly(fd, file->segments, header->e_phnum * sizeof(Elf64_Phdr),
			  header->e_phoff))
		return false;
	file->interpreter[0] = '\0';
	for (const Elf64_Phdr *at = file->segments; at < file->segments + header->e_phnum; at++) {
		loads |= at->p_type == PT_LOAD;
		if (at->p_type == PT_INTERP &&
		    (at->p_filesz < 2 || at->p_filesz > PATH_MAX ||
		     !read_exactly(fd, file->interpreter, at->p_filesz, at->p_offset) ||
		     file->interpreter[at->p_filesz - 1]))
			return false;
	}
	return loads;
}

/* Opening anything but a regular file can block, or have effects. */
static int open_program(const char *path, struct stat *status)
{
	if (sys(SYS_newfstatat, AT_FDCWD, path, status, 0) || !S_ISREG(status->st_mode) ||
	    sys(SYS_faccessat, AT_FDCWD, path, X_OK))
		return -1;
	return (int)sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* A line is "#!", the interpreter, and then at most one argument, which may hold blanks. */
static bool parse_script(struct program *program, char *line)
{
	char *end = line, *name = line + 2;

	while (end < line + SCRIPT_LINE - 1 && *end != '\n' && *end)
		end++;
	bool cut = *end && *end != '\n';

	while (is_blank(end[-1]))
		end--;
	*end = '\0';
	while (is_blank(*name))
		name++;
	char *argument = name;

	while (*argument && !is_blank(*argument))
		argument++;
	if (!*name || (cut && !*argument))
		return false;
	while (is_blank(*argument))
		*argument++ = '\0';
	if (*argument)
		program->words[program->word_count++] = argument;
	program->path = program->words[program->word_count++] = name;
	return true;
}

static bool gains_privileges(int fd, const struct stat *status)
{
	uid_t user = sys(SYS_geteuid);
	bool changes_user = status->st_mode & S_ISUID && status->st_uid != user;
	bool changes_group = status->st_mode & S_ISGID && status->st_mode & S_IXGRP &&
			     status->st_gid != sys(SYS_getegid);

	return (changes_user || changes_group ||
		(user != 0 && sys(SYS_fgetxattr, fd, "security.capability", NULL, 0) > 0)) &&
	       sys(SYS_prctl, PR_GET_NO_NEW_PRIVS) != 1;
}

static enum escape check_elf(int fd, const struct stat *status)
{
	struct elf_file file;
	struct stat unused;

	if (!elf_read(&file, fd))
		return ESCAPE_FOREIGN_PROGRAM;
	if (gains_privileges(fd, status))
		return ESCAPE_PRIVILEGED;
	if (!file.interpreter[0])
		return ESCAPE_NONE;
	int interpreter = open_program(file.interpreter, &unused);
	bool usable = interpreter >= 0 && elf_read(&file, interpreter);

	if (interpreter >= 0)
		sys(SYS_close, interpreter);
	if (interpreter == -EMFILE)
		return ESCAPE_NO_DESCRIPTOR;
	return usable ? ESCAPE_NONE : ESCAPE_FOREIGN_PROGRAM;
}

enum escape program_find(struct program *program, const char *path)
{
	program->path = path;
	program->word_count = 0;
	for (int depth = 0; depth <= SCRIPT_DEPTH; depth++) {
		char *line = bytes_fill(program->lines[depth], 0, SCRIPT_LINE);
		struct stat status;
		int fd = open_program(program->path, &status);

		if (fd == -EMFILE)
			return ESCAPE_NO_DESCRIPTOR;
		if (fd < 0)
			break;
		sys(SYS_pread64, fd, line, SCRIPT_LINE, 0);
		bool script = text_after(line, "#!");
		enum escape escape = script ? ESCAPE_NONE : check_elf(fd, &status);

		sys(SYS_close, fd);
		if (!script)
			return escape;
		if (depth == SCRIPT_DEPTH || !parse_script(program, line))
			break;
	}
	return ESCAPE_FOREIGN_PROGRAM;
}
