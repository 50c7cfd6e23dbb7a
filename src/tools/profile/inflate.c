#include "tools/profile/inflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

#include "tools/profile/elf_file.h"

#define BEST_RATIO 1032 /* that deflate can reach */

static const char *const needed[] = {
	".shstrtab",	   ".gnu_debugaltlink", ".debug_abbrev",      ".debug_addr",
	".debug_info",	   ".debug_line",	".debug_line_str",    ".debug_ranges",
	".debug_rnglists", ".debug_str",	".debug_str_offsets",
};

#define SECTION_COUNT (sizeof(needed) / sizeof(*needed))
#define NAMES_INDEX 1

struct memory_file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[1 + SECTION_COUNT]; /* the first, and any that is absent, is null */
	char contents[];
};

struct source {
	GElf_Shdr header;
	Elf_Data *data; /* NULL if it is absent */
	size_t size;	/* once inflated */
};

static bool find_source(Elf *elf, const char *name, struct source *source)
{
	Elf_Scn *section = elf_file_section(elf, name, &source->header);
	GElf_Chdr compression;

	source->data = elf_rawdata(section, NULL);
	source->size = source->data ? source->data->d_size : 0;
	if (!source->data || !(source->header.sh_flags & SHF_COMPRESSED))
		return true;
	if (!gelf_getchdr(section, &compression) || compression.ch_type != ELFCOMPRESS_ZLIB ||
	    compression.ch_size / BEST_RATIO > source->size)
		return false;
	source->size = compression.ch_size;
	return true;
}

static bool copy_source(const struct source *source, char *target)
{
	const char *bytes = source->data->d_buf;
	struct libdeflate_decompressor *inflater;
	bool done;

	if (!(source->header.sh_flags & SHF_COMPRESSED)) {
		memcpy(target, bytes, source->size);
		return true;
	}
	inflater = libdeflate_alloc_decompressor();
	done = inflater &&
	       libdeflate_zlib_decompress(inflater, bytes + sizeof(Elf64_Chdr),
					  source->data->d_size - sizeof(Elf64_Chdr), target,
					  source->size, NULL) == LIBDEFLATE_SUCCESS;
	libdeflate_free_decompressor(inflater);
	return done;
}

static bool fill(struct memory_file *file, const GElf_Ehdr *original, const struct source *sources)
{
	char *end = file->contents;

	file->header = *original;
	file->header.e_phoff = file->header.e_phnum = 0;
	file->header.e_shoff = offsetof(struct memory_file, sections);
	file->header.e_shnum = 1 + SECTION_COUNT;
	file->header.e_shstrndx = NAMES_INDEX;
	for (size_t i = 0; i < SECTION_COUNT; end += sources[i++].size) {
		if (!sources[i].size)
			continue;
		if (!copy_source(&sources[i], end))
			return false;
		file->sections[1 + i] = (Elf64_Shdr){ .sh_name = sources[i].header.sh_name,
						      .sh_type = sources[i].header.sh_type,
						      .sh_offset = end - (char *)file,
						      .sh_size = sources[i].size };
	}
	return true;
}

Elf *inflate_for_lines(Elf *elf)
{
	struct source sources[SECTION_COUNT];
	size_t size = sizeof(struct memory_file);
	struct memory_file *file;
	GElf_Shdr info;
	GElf_Ehdr header;
	Elf *copy;

	if (!elf_file_section(elf, ".debug_info", &info) || !(info.sh_flags & SHF_COMPRESSED) ||
	    !gelf_getehdr(elf, &header) || header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB)
		return elf;
	for (size_t i = 0; i < SECTION_COUNT; size += sources[i++].size) {
		if (!find_source(elf, needed[i], &sources[i]))
			return elf;
	}
	file = sources[NAMES_INDEX - 1].size ? calloc(1, size) : NULL;
	copy = file && fill(file, &header, sources) ? elf_memory((char *)file, size) : NULL;
	if (!copy)
		free(file);
	return copy ?: elf;
}
