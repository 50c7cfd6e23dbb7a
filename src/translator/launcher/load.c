#include "translator/launcher/load.h"

#include "translator/engine/areas.h"
#include "translator/engine/maps.h"
#include "translator/engine/program.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/text.h"
#include "translator/launcher/exe_link.h"
#include "translator/launcher/process.h"
#include "translator/launcher/sharing.h"

#include <fcntl.h>

#define FOR_EACH_SEGMENT(segment, file)                      \
	for (const Elf64_Phdr *(segment) = (file)->segments; \
	     (segment) < (file)->segments + (file)->header.e_phnum; (segment)++)

struct loaded {
	struct elf_file file;
	uintptr_t bias, low, high;
};

static bool map_segment(const Elf64_Phdr *segment, uintptr_t bias, int fd, const char *path)
{
	uintptr_t address = bias + segment->p_vaddr, start = align_down(address, page_size);
	uintptr_t file_end = address + segment->p_filesz;
	uintptr_t zeros = segment->p_filesz ? align_up(file_end, page_size) : start;
	uintptr_t end = align_up(address + segment->p_memsz, page_size);
	bool writable = segment->p_flags & PF_W, executable = segment->p_flags & PF_X;
	int protection = (segment->p_flags & (PF_R | PF_X) ? PROT_READ : 0) |
			 (writable ? PROT_WRITE : 0) | (executable ? PROT_EXEC : 0);

	if (zeros > start &&
	    sys_failed(sys(SYS_mmap, start, zeros - start, protection, MAP_PRIVATE | MAP_FIXED, fd,
			   segment->p_offset - (address - start))))
		return false;
	if (writable && segment->p_memsz > segment->p_filesz && zeros > file_end)
		bytes_fill((void *)file_end, 0, zeros - file_end);
	if (end > zeros && sys_failed(sys(SYS_mmap, zeros, end - zeros, protection,
					  MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1, 0)))
		return false;
	if (executable)
		areas_add(&(struct area){ .start = start,
					  .end = end,
					  .base = address - segment->p_offset,
					  .file = snapshot_file_identity(fd),
					  .executable = true,
					  .writable = writable },
			  true, path);
	else
		areas_forget(start, end);
	return true;
}

/* Reserve the file's range, near @hint if it can go anywhere. Return: its start, or UINTPTR_MAX. */
static uintptr_t reserve(const struct loaded *loaded, uintptr_t hint, size_t alignment)
{
	size_t size = loaded->high - loaded->low;

	if (loaded->file.header.e_type == ET_EXEC)
		return memory_map_at(loaded->low, size, PROT_NONE, RESERVATION, -1) ? loaded->low
										    : UINTPTR_MAX;
	size_t padded = size + alignment - page_size;
	uintptr_t shared = sharing_place(padded);
	long start = sys(SYS_mmap, shared ?: hint ?: layout_next(padded), padded, PROT_NONE,
			 RESERVATION, -1, 0);
	uintptr_t aligned = align_up(start, alignment);

	if (sys_failed(start))
		return UINTPTR_MAX;
	sharing_note_place(shared, start, padded);
	if (padded > size) {
		sys(SYS_munmap, start, aligned - start);
		sys(SYS_munmap, aligned + size, start + padded - (aligned + size));
	}
	return aligned;
}

static bool map_file(struct loaded *loaded, int fd, uintptr_t hint, const char *path)
{
	size_t alignment = page_size;

	loaded->low = UINTPTR_MAX;
	loaded->high = 0;
	FOR_EACH_SEGMENT(segment, &loaded->file)
	{
		if (segment->p_type != PT_LOAD)
			continue;
		loaded->low = smaller(loaded->low, align_down(segment->p_vaddr, page_size));
		loaded->high = larger(loaded->high,
				      align_up(segment->p_vaddr + segment->p_memsz, page_size));
		if (!(segment->p_align & (segment->p_align - 1)))
			alignment = larger(alignment, segment->p_align);
	}
	uintptr_t mapped = reserve(loaded, hint, alignment);

	if (mapped == UINTPTR_MAX)
		return false;
	loaded->bias = mapped - loaded->low;
	FOR_EACH_SEGMENT(segment, &loaded->file)
	{
		uintptr_t start = align_down(loaded->bias + segment->p_vaddr, page_size);

		if (segment->p_type != PT_LOAD)
			continue;
		if (start > mapped)
			memory_free((void *)mapped, start - mapped);
		if (!map_segment(segment, loaded->bias, fd, path))
			return false;
		mapped = align_up(loaded->bias + segment->p_vaddr + segment->p_memsz, page_size);
	}
	return true;
}

static bool load(struct loaded *loaded, const char *path, uintptr_t hint, bool is_program)
{
	int fd = (int)sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	if (is_program)
		exe_link_keep(fd, path);
	const char *resolved = engine.sites || engine.stable ? maps_path_of(fd) : NULL;
	bool done = elf_read(&loaded->file, fd) && map_file(loaded, fd, hint, resolved);

	sys(SYS_close, fd);
	return done;
}

bool load_program(struct image *image, const char *path)
{
	/* The launcher's own heap has a random place, with nothing above it for a long way. */
	uintptr_t hint = engine.stable ? ISA_STABLE_PROGRAM_BASE
				       : align_up(sys(SYS_brk, 0), page_size) + 4 * GiB;
	struct loaded program, interpreter;

	if (!load(&program, path, hint, true))
		return false;
	const Elf64_Ehdr *header = &program.file.header;

	*image = (struct image){ .entry = program.bias + header->e_entry,
				 .header_count = header->e_phnum,
				 .low = program.bias + program.low,
				 .high = program.bias + program.high };
	image->start = image->entry;
	image->heap = image->high;
	FOR_EACH_SEGMENT(segment, &program.file)
	{
		if (segment->p_type == PT_GNU_STACK)
			image->executable_stack = segment->p_flags & PF_X;
		if (segment->p_type == PT_LOAD &&
		    header->e_phoff - segment->p_offset < segment->p_filesz)
			image->headers = program.bias + segment->p_vaddr + header->e_phoff -
					 segment->p_offset;
	}
	if (!program.file.interpreter[0])
		return true;
	if (!load(&interpreter, program.file.interpreter, 0, false))
		return false;
	sharing_note_linker(interpreter.bias + interpreter.low,
			    interpreter.bias + interpreter.high);
	image->interpreter = interpreter.bias;
	image->start = interpreter.bias + interpreter.file.header.e_entry;
	return true;
}
