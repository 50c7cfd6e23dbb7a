#include "tools/profile/image.h"

#include <string.h>

#include "base/file.h"
#include "tools/profile/elf_file.h"
#include "tools/profile/perf_map.h"

static struct object_image *images;

static bool read_segments(struct object_image *image)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(image->elf, i, &header); i++) {
		if (header.p_type == PT_LOAD && !array_append(&image->segments, header.p_offset,
							      header.p_filesz, header.p_vaddr))
			return false;
	}
	return true;
}

static struct object_image *image_read(const char *path, bool is_map)
{
	struct object_image *image = calloc(1, sizeof(*image));

	if (!image)
		return NULL;
	/* Generated code is recorded by its address. */
	if (is_map && array_append(&image->segments, .size = UINT64_MAX) &&
	    perf_map_read(&image->functions, path))
		return image;
	image->elf = is_map ? NULL : elf_file_open(path);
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

static bool find_file(const char *path, struct stat *identity)
{
	if (path[0] == '[')
		return strcmp(path, OBJECT_VDSO) == 0;
	return stat(path, identity) == 0 && S_ISREG(identity->st_mode);
}

struct object_image *image_get(const char *path)
{
	struct stat identity = { 0 };
	int pid = perf_map_pid(path);
	char map[PATH_MAX];
	struct object_image *image;

	if (pid ? !perf_map_find(pid, map, &identity) : !find_file(path, &identity))
		return NULL;
	for (image = images; image; image = image->next) {
		if (file_unchanged(&image->identity, &identity))
			return image;
	}
	image = image_read(pid ? map : path, pid);
	if (image) {
		image->identity = identity;
		image->next = images;
		images = image;
	}
	return image;
}

uint64_t image_address(const struct object_image *image, uint64_t offset)
{
	for (size_t i = 0; i < image->segments.count; i++) {
		const struct segment *segment = &image->segments.items[i];

		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	}
	return 0;
}

struct lines *image_lines(struct object_image *image)
{
	if (!image->lines_sought)
		image->lines = lines_read(image->elf) ?: lines_read(image->debug);
	image->lines_sought = true;
	return image->lines;
}

bool image_lines_are_undecodable(const struct object_image *image)
{
	return image->lines_sought && !image->lines &&
	       (lines_are_undecodable(image->elf) || lines_are_undecodable(image->debug));
}
