/*
 * What is known of one executable or library. Images are kept for the life of the process, so that
 * a test suite reads each file once. Callers hold one lock around all of this.
 */
#ifndef TOOLS_PROFILE_IMAGE_H
#define TOOLS_PROFILE_IMAGE_H

#include <sys/stat.h>

#include "tools/profile/functions.h"
#include "tools/profile/lines.h"

struct segment {
	uint64_t offset, size, address;
};

struct object_image {
	struct object_image *next;
	struct stat identity;
	Elf *elf, *debug;
	ARRAY(struct segment) segments;
	struct functions functions;
	struct lines *lines;
	bool lines_sought;
};

/* Return: NULL if @path is gone, or is neither ELF nor generated code with a perf map. */
struct object_image *image_get(const char *path);
/* Return: the link-time address of a file offset, or 0 if it is not loaded. */
uint64_t image_address(const struct object_image *image, uint64_t offset);
/* Return: NULL if it has no debug information. */
struct lines *image_lines(struct object_image *image);
/* Whether image_lines() found none for lack of a decompressor. */
bool image_lines_are_undecodable(const struct object_image *image);

#endif
