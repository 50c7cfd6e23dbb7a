#include "tools/profile/functions.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1 /* or libiberty declares it again, differently */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as on Fedora and RHEL */
#endif

#include "tools/profile/elf_file.h"
#include "tools/profile/resolvers.h"

#define RANK_SECTION (1U << 29)
#define RANK_UNNAMED (1U << 30)

static const char stub_name[] = "[plt]";

/* Prefer the name that a programmer would write: malloc to __libc_malloc and __GI___libc_malloc. */
static unsigned alias_rank(const GElf_Sym *symbol, const char *name)
{
	const char *version = strchr(name, '@');
	bool obsolete = version && version[1] != '@';
	unsigned kind = (symbol->st_size == 0) << 2 | obsolete << 1 |
			(GELF_ST_BIND(symbol->st_info) == STB_LOCAL);
	/* The weak aliases of string routines are their old names, such as index for strchr. */
	bool old = symbol->st_info == GELF_ST_INFO(STB_WEAK, STT_GNU_IFUNC);

	return kind << 9 | (strspn(name, "_") & 0xff) << 1 | old;
}

static bool is_code(Elf *elf, const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr section;

	if (symbol->st_shndx == SHN_UNDEF || !name || !*name)
		return false;
	if (type == STT_FUNC || type == STT_GNU_IFUNC)
		return true;
	/* Assembly often leaves its labels untyped. Those with "$" mark code from data on Arm. */
	return type == STT_NOTYPE && *name != '$' &&
	       gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       (section.sh_flags & SHF_EXECINSTR);
}

static bool add_symbols(struct functions *functions, Elf *elf, const char *table)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file_section(elf, table, &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);

		if (is_code(elf, &symbol, name) &&
		    !array_append(&functions->list, .start = symbol.st_value,
				  .size = symbol.st_size, .symbol = name,
				  .rank = alias_rank(&symbol, name),
				  .is_resolver = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC))
			return false;
	}
	return true;
}

static bool add_unnamed(struct functions *functions, uint64_t start)
{
	return array_append(&functions->list, .start = start, .rank = RANK_UNNAMED);
}

/* The linker's search table lists where each function starts, and survives stripping. */
static bool add_unwind_entries(struct functions *functions, Elf *elf)
{
	static const unsigned char usual_header[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4,
						      DW_EH_PE_udata4,
						      DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(elf, ".eh_frame_hdr", &header), NULL);

	if (!data || data->d_size < 12 ||
	    memcmp(data->d_buf, usual_header, sizeof(usual_header)) != 0)
		return true;
	for (size_t at = 12; at + 8 <= data->d_size; at += 8) {
		int32_t distance;

		memcpy(&distance, (char *)data->d_buf + at, sizeof(distance));
		if (!add_unnamed(functions, header.sh_addr + distance))
			return false;
	}
	return true;
}

static bool add_sections(struct functions *functions, Elf *elf)
{
	static const char *const linkage_tables[] = { ".plt", ".plt.got", ".plt.sec", ".iplt" };
	GElf_Shdr header;

	for (size_t i = 0; i < sizeof(linkage_tables) / sizeof(*linkage_tables); i++) {
		if (elf_file_section(elf, linkage_tables[i], &header) &&
		    !array_append(&functions->list, .start = header.sh_addr, .size = header.sh_size,
				  .symbol = stub_name, .rank = RANK_SECTION))
			return false;
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    !add_unnamed(functions, header.sh_addr))
			return false;
	}
	return add_unnamed(functions, 0);
}

static int by_start_then_rank(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->start != b->start)
		return COMPARE(a->start, b->start);
	if (a->rank != b->rank || !a->symbol)
		return COMPARE(a->rank, b->rank);
	return COMPARE(strlen(a->symbol), strlen(b->symbol)) ?: strcmp(a->symbol, b->symbol);
}

/*
 * Keep one entry at each address, and none within a symbol. Code past a symbol's end gets an entry
 * of its own, or a stripped library's hidden functions would be blamed on the exported one before.
 */
static bool partition(struct functions *functions, const struct function *sorted, size_t count)
{
	const struct function *last = NULL;

	for (const struct function *next = sorted; next < sorted + count; next++) {
		uint64_t end = last ? last->start + last->size : 0;

		if (last && (next->start == last->start || next->start + next->size < end ||
			     (next->start < end && next->start + next->size == end)))
			continue;
		if (last && last->size && end < next->start && !add_unnamed(functions, end))
			return false;
		if (!array_append(&functions->list, .start = next->start, .symbol = next->symbol,
				  .is_resolver = next->is_resolver))
			return false;
		last = next;
	}
	return !last || !last->size || add_unnamed(functions, last->start + last->size);
}

bool functions_read(struct functions *functions, Elf *elf, Elf *debug)
{
	struct functions found = { 0 };
	GElf_Shdr header;
	Elf *full = elf_file_section(elf, ".symtab", &header)	  ? elf
		    : elf_file_section(debug, ".symtab", &header) ? debug
								  : NULL;
	bool done = add_symbols(&found, full ?: elf, full ? ".symtab" : ".dynsym") &&
		    add_unwind_entries(&found, elf) && add_sections(&found, elf);

	if (done) {
		array_sort(&found.list, by_start_then_rank);
		done = partition(functions, found.list.items, found.list.count);
	}
	if (done && !full)
		resolvers_name_variants(functions, elf);
	free(found.list.items);
	return done;
}

size_t functions_find(const struct functions *functions, uint64_t address, size_t hint)
{
	const struct function *list = functions->list.items;
	size_t low = 0, high = functions->list.count;

	if (hint + 1 < high && list[hint].start <= address && address < list[hint + 1].start)
		return hint;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (list[middle].start <= address)
			low = middle;
		else
			high = middle;
	}
	return low;
}

/* A compiler's clones of a function come and go between builds, so they count as the function. */
static void drop_suffixes(char *symbol)
{
	static const char *const suffixes[] = { ".cold",      ".constprop.", ".isra.",	   ".part.",
						".lto_priv.", ".llvm.",	     ".localalias" };

	symbol[strcspn(symbol, "@")] = '\0';
	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		char *found = strstr(symbol, suffixes[i]);

		if (found && found > symbol && strchr(".0123456789", found[strlen(suffixes[i])]))
			*found = '\0';
	}
}

char *function_demangle(const char *symbol)
{
	char *plain = strdup(symbol), *name;

	if (!plain)
		return NULL;
	drop_suffixes(plain);
	/* Rust first: its older names are also valid C++, but with a hash that varies by build. */
	name = rust_demangle(plain, 0)
		       ?: cplus_demangle_v3(plain, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
	if (!name)
		return plain;
	free(plain);
	return name;
}

bool function_is_stub(const struct function *function)
{
	return function->symbol == stub_name;
}

bool function_is_part(const struct function *function)
{
	return function->symbol &&
	       (strstr(function->symbol, ".cold") || strstr(function->symbol, ".part."));
}

static char *resolver_name(const char *symbol)
{
	char *plain = function_demangle(symbol), *name = NULL;

	if (plain && asprintf(&name, "%s" RESOLVER_SUFFIX, plain) < 0)
		name = NULL;
	free(plain);
	return name;
}

const char *function_name(struct function *function, const char *object)
{
	if (function->name)
		return function->name;
	if (function->is_resolver)
		function->name = resolver_name(function->symbol);
	else if (function->symbol)
		function->name = function_demangle(function->symbol);
	else if (asprintf(&function->name, "%s+0x%" PRIx64, basename(object), function->start) < 0)
		function->name = NULL;
	return function->name;
}
