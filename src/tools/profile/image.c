#include "tools/profile/image.h"

#include <string.h>

#include "base/file.h"
#include "tools/profile/elf_file.h"

static struct image *images;

static bool read_segments(struct image *image)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD && !array_append(&image->segments, header.p_offset,
							      header.p_filesz, header.p_vaddr))
			return false;
	}
	return true;
}

static struct image *image_read(const char *path)
{
	struct image *image = calloc(1, sizeof(*image));

	if (!image)
		return NULL;
	image->elf = elf_file_open(path);
	if (image->elf) {
		image->debug = elf_file_open_debug(image->elf, path);
		if (read_segments(image) &&
		    functions_read(&image->functions, image->elf, image->debug))
			return image;
	}
	elf_end(image->elf);
	elf_end(image->debug);
	free(image->segments.items);
	free(image->functions.list.items);
	free(image);
	return NULL;
}

struct image *image_get(const char *path)
{
	struct stat identity = { 0 };
	struct image *image;

	if (strcmp(path, ELF_FILE_VDSO) != 0 &&
	    (path[0] == '[' || stat(path, &identity) < 0 || !S_ISREG(identity.st_mode)))
		return NULL;
	for (image = images; image; image = image->next) {
		if (file_unchanged(&image->identity, &identity))
			return image;
	}
	image = image_read(path);
	if (image) {
		image->identity = identity;
		image->next = images;
		images = image;
	}
	return image;
}

uint64_t image_address(const struct image *image, uint64_t offset)
{
	for (size_t i = 0; i < image->segments.count; i++) {
		const struct segment *segment = &image->segments.items[i];

		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	}
	return 0;
}

struct lines *image_lines(struct image *image)
{
	if (!image->lines_sought)
		image->lines = lines_read(image->elf) ?: lines_read(image->debug);
	image->lines_sought = true;
	return image->lines;
}
