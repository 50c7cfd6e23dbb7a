#include "translator/engine/symbols.h"

#include "translator/engine/allocators.h"
#include "translator/engine/engine.h"
#include "translator/engine/paths.h"
#include "translator/engine/sites.h"
#include "translator/engine/text.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdio.h>
#include <unistd.h>

/* Version 1, and the encodings that every linker uses for the table of .eh_frame_hdr. */
#define USUAL_FRAME_INDEX 0x3b031b01
#define GO_SECTION ".go.buildinfo" /* which stripping leaves in */

struct elf {
	const char *bytes;
	size_t size;
	const Elf64_Phdr *segments;
	const Elf64_Shdr *sections;
	size_t segment_count, section_count;
	const Elf64_Shdr *section_names;
};

static struct symbols *known;

/* Return: NULL unless so many aligned items lie within the file. */
static const void *part_of(const struct elf *elf, uint64_t offset, uint64_t count, size_t size)
{
	bool inside = offset <= elf->size && count <= (elf->size - offset) / size;

	return inside && offset % smaller(size & -size, 8) == 0 ? elf->bytes + offset : NULL;
}

static bool read_headers(struct elf *elf)
{
	const Elf64_Ehdr *header = part_of(elf, 0, 1, sizeof(*header));

	if (!header || !text_after((const char *)header->e_ident, ELFMAG "\2"))
		return false;
	elf->segment_count = header->e_phnum;
	elf->segments = part_of(elf, header->e_phoff, header->e_phnum, sizeof(Elf64_Phdr));
	elf->sections = part_of(elf, header->e_shoff, header->e_shnum, sizeof(Elf64_Shdr));
	if (elf->sections && header->e_shstrndx < header->e_shnum) {
		elf->section_count = header->e_shnum;
		elf->section_names = &elf->sections[header->e_shstrndx];
	}
	return elf->segments;
}

static const char *string_at(const struct elf *elf, const Elf64_Shdr *table, uint64_t index)
{
	const char *text = part_of(elf, table->sh_offset, table->sh_size, 1);

	return text && index < table->sh_size && !text[table->sh_size - 1] ? text + index : "";
}

static const Elf64_Shdr *section_named(const struct elf *elf, const char *name)
{
	for (size_t i = 0; i < elf->section_count; i++)
		if (text_equal(string_at(elf, elf->section_names, elf->sections[i].sh_name), name))
			return &elf->sections[i];
	return NULL;
}

static bool is_code(const struct elf *elf, const Elf64_Phdr *segment)
{
	return segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
	       part_of(elf, segment->p_offset, segment->p_filesz, 1);
}

static void add_function(struct symbols *symbols, const struct elf *elf, uint64_t address,
			 enum role role)
{
	for (size_t i = 0; i < elf->segment_count; i++) {
		const Elf64_Phdr *segment = &elf->segments[i];
		uint64_t offset = address - segment->p_vaddr + segment->p_offset;
		uint64_t bit = offset - symbols->start;

		if (address - segment->p_vaddr >= segment->p_filesz || !is_code(elf, segment))
			continue;
		symbols->starts[bit / 64] |= 1ULL << bit % 64;
		if (role && symbols->role_count < MOST_ROLES)
			symbols->roles[symbols->role_count++] = (struct role_at){ offset, role };
		else if (role)
			allocators_note(FOUND_HIDDEN);
	}
}

/* GCC moves the unlikely code of f() to "f.cold", and a jump there is no call. */
static bool is_cold_part(const char *name)
{
	for (; *name; name++)
		if (*name == '.' && text_after(name, ".cold"))
			return true;
	return false;
}

static bool wants_allocators(void)
{
	return engine.log & LOG_ALLOCATORS;
}

static void add_symbols(struct symbols *symbols, const struct elf *elf, const Elf64_Shdr *table)
{
	size_t count = table ? table->sh_size / sizeof(Elf64_Sym) : 0;
	const Elf64_Sym *all = count ? part_of(elf, table->sh_offset, count, sizeof(*all)) : NULL;

	if (!all || table->sh_link >= elf->section_count)
		return;
	for (const Elf64_Sym *symbol = all; symbol < all + count; symbol++) {
		if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
			continue;
		const char *name = string_at(elf, &elf->sections[table->sh_link], symbol->st_name);
		enum role role = wants_allocators() ? role_of_symbol(name) : ROLE_NONE;
		bool is_defined = symbol->st_shndx != SHN_UNDEF;

		symbols->signs |= signs_in_symbol(name, role, is_defined);
		if (is_defined &&
		    (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL || !is_cold_part(name)))
			add_function(symbols, elf, symbol->st_value, role);
	}
}

/* A stripped file still lists its functions for the unwinder. */
static void add_frame_index(struct symbols *symbols, const struct elf *elf, const Elf64_Phdr *index)
{
	size_t count = index->p_filesz / sizeof(int32_t);
	const int32_t *words = part_of(elf, index->p_offset, count, sizeof(*words));

	if (!words || count < 3 || words[0] != USUAL_FRAME_INDEX)
		return;
	for (size_t i = 3; i < smaller(count, 3 + 2 * (size_t)(uint32_t)words[2]); i += 2)
		add_function(symbols, elf, index->p_vaddr + words[i], ROLE_NONE);
}

static unsigned signs_in_sections(const struct elf *elf)
{
	const Elf64_Shdr *section = section_named(elf, ".rodata");
	const char *constants =
		section ? part_of(elf, section->sh_offset, section->sh_size, 1) : NULL;

	return (constants ? signs_in_constants(constants, section->sh_size) : 0) |
	       (section_named(elf, GO_SECTION) ? SIGN_GO : 0);
}

static struct symbols *read_symbols(const struct elf *elf)
{
	const Elf64_Shdr *table = section_named(elf, ".symtab");
	uint64_t start = elf->size, end = 0;

	for (size_t i = 0; i < elf->segment_count; i++) {
		if (is_code(elf, &elf->segments[i])) {
			start = smaller(start, elf->segments[i].p_offset);
			end = larger(end, elf->segments[i].p_offset + elf->segments[i].p_filesz);
		}
	}
	start = smaller(start, end);
	struct symbols *symbols = memory_allocate(sizeof(*symbols) + (end - start) / 8 + 8);

	if (!symbols)
		return NULL;
	symbols->start = start;
	symbols->end = end;
	symbols->has_lines = section_named(elf, ".debug_info");
	add_symbols(symbols, elf, table ? table : section_named(elf, ".dynsym"));
	for (size_t i = 0; !table && i < elf->segment_count; i++)
		if (elf->segments[i].p_type == PT_GNU_EH_FRAME)
			add_frame_index(symbols, elf, &elf->segments[i]);
	if (wants_allocators())
		allocators_note_file(symbols->signs | signs_in_sections(elf));
	return symbols;
}

static struct elf map_file(const char *path)
{
	long fd = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (sys_failed(fd))
		return (struct elf){ 0 };
	long size = sys(SYS_lseek, fd, 0, SEEK_END);
	long bytes = size > 0 ? sys(SYS_mmap, 0, size, PROT_READ, MAP_PRIVATE, fd, 0) : -EINVAL;

	sys(SYS_close, fd);
	return sys_failed(bytes) ? (struct elf){ 0 }
				 : (struct elf){ .bytes = (const char *)bytes, .size = size };
}

/* Debug information may have been moved to a file beside the object, or in .debug/ there. */
static bool has_debug_file(const struct elf *elf, const char *path)
{
	static char candidate[2 * PATH_MAX];
	const Elf64_Shdr *section = section_named(elf, ".gnu_debuglink");
	const char *link = section ? part_of(elf, section->sh_offset, section->sh_size, 1) : NULL;
	char *name = candidate + (text_basename(path) - path);

	if (!link || section->sh_size - 1 > NAME_MAX)
		return false;
	text_copy(candidate, path, PATH_MAX);
	for (int hidden = 0; hidden < 2; hidden++) {
		text_copy(text_append(name, hidden ? ".debug/" : ""), link, section->sh_size);
		if (sys(SYS_faccessat, AT_FDCWD, candidate, F_OK) == 0)
			return true;
	}
	return false;
}

bool symbols_are_go(const char *path)
{
	struct elf elf = map_file(path);
	bool found = read_headers(&elf) && section_named(&elf, GO_SECTION);

	if (elf.bytes)
		sys(SYS_munmap, elf.bytes, elf.size);
	return found;
}

void symbols_visit(const char *path, symbol_visitor *visit, const void *context)
{
	struct elf elf = map_file(path);
	const Elf64_Shdr *table = NULL;

	if (read_headers(&elf))
		table = section_named(&elf, ".symtab") ?: section_named(&elf, ".dynsym");
	size_t count = table ? table->sh_size / sizeof(Elf64_Sym) : 0;
	const Elf64_Sym *all = count ? part_of(&elf, table->sh_offset, count, sizeof(*all)) : NULL;

	for (size_t i = 0; all && table->sh_link < elf.section_count && i < count; i++) {
		if (ELF64_ST_TYPE(all[i].st_info) != STT_FUNC || !all[i].st_shndx ||
		    all[i].st_shndx >= elf.section_count)
			continue;
		const Elf64_Shdr *code = &elf.sections[all[i].st_shndx];

		visit(string_at(&elf, &elf.sections[table->sh_link], all[i].st_name),
		      all[i].st_value - code->sh_addr + code->sh_offset, context);
	}
	if (elf.bytes)
		sys(SYS_munmap, elf.bytes, elf.size);
}

/* A file that cannot be read gets an empty entry, so that it is tried only once. */
static struct symbols *load(const struct area *area)
{
	const char *path = sites_object_name(engine.sites, area->object);
	struct elf elf = { .bytes = (const char *)area->base, .size = area->end - area->base };
	bool in_memory = text_equal(path, OBJECT_VDSO);

	if (!in_memory)
		elf = path[0] == '/' ? map_file(path) : (struct elf){ 0 };
	struct symbols *symbols =
		read_headers(&elf) ? read_symbols(&elf) : memory_allocate(sizeof(*symbols));

	if (symbols)
		symbols->is_generated = path[0] == '[' && !in_memory;
	if (symbols && !symbols->has_lines)
		symbols->has_lines = has_debug_file(&elf, path);
	if (!in_memory && elf.bytes)
		sys(SYS_munmap, elf.bytes, elf.size);
	return symbols;
}

const struct symbols *symbols_of(const struct area *area)
{
	struct symbols *symbols = known;

	while (symbols &&
	       (symbols->object != area->object || symbols->is_examined != wants_allocators()))
		symbols = symbols->next;
	if (symbols || !(symbols = load(area)))
		return symbols;
	symbols->object = area->object;
	symbols->is_examined = wants_allocators();
	symbols->next = known;
	return known = symbols;
}

uint64_t symbols_function_at(const struct symbols *symbols, uint64_t offset)
{
	if (!symbols || offset < symbols->start || offset >= symbols->end)
		return 0;
	size_t word = (offset - symbols->start) / 64;
	uint64_t bits = symbols->starts[word] & ~0ULL >> (63 - (offset - symbols->start) % 64);

	while (!bits && word)
		bits = symbols->starts[--word];
	return bits ? symbols->start + word * 64 + 63 - __builtin_clzll(bits) : 0;
}

enum role symbols_role_at(const struct symbols *symbols, uint64_t offset)
{
	if (!symbols || !symbols->role_count || symbols_function_at(symbols, offset) != offset)
		return ROLE_NONE;
	for (unsigned i = 0; i < symbols->role_count; i++)
		if (symbols->roles[i].offset == offset)
			return symbols->roles[i].role;
	return ROLE_NONE;
}
