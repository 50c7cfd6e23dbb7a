#include "tools/profile/resolvers.h"

#include <string.h>

#include "tools/profile/elf_file.h"

#define ARM64_PAGE 4096

struct resolver {
	struct functions *functions;
	const char *symbol;
	const uint8_t *code;
	uint64_t start, size;
};

/* Where two share their variants, as memcpy and memmove do, the shorter name wins, as for aliases.
 */
static void name_variant(const struct resolver *resolver, uint64_t address)
{
	struct function *variant =
		&resolver->functions->list.items[functions_find(resolver->functions, address, 0)];

	if (variant->start != address ||
	    (variant->symbol &&
	     (!variant->is_variant || strlen(variant->symbol) <= strlen(resolver->symbol))))
		return;
	variant->symbol = resolver->symbol;
	variant->is_variant = true;
}

/* Bytes that only look like "lea ...(%rip)" do not give the exact start of a function. */
static void search_x86_64(const struct resolver *resolver)
{
	for (uint64_t end = 7; end <= resolver->size; end++) {
		const uint8_t *lea = resolver->code + end - 7;
		int32_t distance;

		memcpy(&distance, lea + 3, sizeof(distance));
		if ((lea[0] & 0xfb) == 0x48 && lea[1] == 0x8d && (lea[2] & 0xc7) == 5)
			name_variant(resolver, resolver->start + end + distance);
	}
}

/* An "adrp" puts a page's address in a register, and a later "add" gives the place in that page. */
static void search_arm64(const struct resolver *resolver)
{
	uint64_t pages[32] = { 0 };

	for (uint64_t at = 0; at + sizeof(uint32_t) <= resolver->size; at += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, resolver->code + at, sizeof(word));
		int64_t distance = (int64_t)((int32_t)(word << 8) >> 13) * 4 + (word >> 29 & 3);

		if ((word & 0x9f000000) == 0x90000000)
			pages[word % 32] =
				((resolver->start + at) / ARM64_PAGE + distance) * ARM64_PAGE;
		else if ((word & 0xffc00000) == 0x91000000 && pages[word >> 5 & 31])
			name_variant(resolver, pages[word >> 5 & 31] + (word >> 10) % ARM64_PAGE);
	}
}

void resolvers_name_variants(struct functions *functions, Elf *elf)
{
	GElf_Shdr text;
	GElf_Ehdr file;
	Elf_Data *data = elf_rawdata(elf_file_section(elf, ".text", &text), NULL);

	if (!data || !data->d_buf || !gelf_getehdr(elf, &file))
		return;
	for (size_t i = 0; i + 1 < functions->list.count; i++) {
		const struct function *function = &functions->list.items[i];

		if (!function->is_resolver || function->start < text.sh_addr ||
		    function[1].start - text.sh_addr > data->d_size)
			continue;
		struct resolver resolver = {
			.functions = functions,
			.symbol = function->symbol,
			.code = (const uint8_t *)data->d_buf + (function->start - text.sh_addr),
			.start = function->start,
			.size = function[1].start - function->start,
		};

		(file.e_machine == EM_AARCH64 ? search_arm64 : search_x86_64)(&resolver);
	}
}
