/* What is known of the files that a profile's code came from. */
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/lock.h"
#include "tools/profile/elf_file.h"
#include "tools/profile/image.h"
#include "tools/profile/profile.h"

int steady_profile_check_lines(const struct steady_profile *profile, struct steady_error *why)
{
	for (size_t i = 0; profile && i < profile->recording.objects.count; i++) {
		const char *path = profile->recording.objects.items[i].path;
		struct object_image *image;
		bool undecodable;

		library_lock();
		image = image_get(path);
		undecodable = image && image_lines_are_undecodable(image);
		library_unlock();
		if (!undecodable)
			continue;
		error_set(why, ENOTSUP, "compressed-debug",
			  "%s has no lines or inlined functions here, as its debug sections are "
			  "compressed with zstd, which the installed elfutils cannot read",
			  basename(path));
		error_set_remedy(why,
				 "link with --compress-debug-sections=zlib, run objcopy "
				 "--decompress-debug-sections on it, or install elfutils 0.189 "
				 "or later");
		return -ENOTSUP;
	}
	return 0;
}

bool profile_describe_libc(const struct steady_profile *profile, char *text, size_t size)
{
	for (size_t i = 0; i < profile->recording.objects.count; i++) {
		if (elf_file_describe_libc(profile->recording.objects.items[i].path, text, size))
			return true;
	}
	return false;
}

static void add_comments(Elf *elf, char *text, size_t size)
{
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(elf, ".comment", &header), NULL);

	for (size_t at = 0, length; data && at < data->d_size; at += length + 1) {
		const char *comment = (const char *)data->d_buf + at;
		size_t used = strlen(text);

		length = strnlen(comment, data->d_size - at);
		if (length && !memmem(text, used, comment, length))
			snprintf(text + used, size - used, "%s%.*s", used ? "; " : "", (int)length,
				 comment);
	}
}

bool profile_describe_compiler(const struct steady_profile *profile, char *text, size_t size)
{
	text[0] = '\0';
	for (size_t i = 0; i < profile->recording.objects.count; i++) {
		const char *path = profile->recording.objects.items[i].path;
		Elf *elf;

		if (path[0] != '/' || strncmp(path, "/lib", 4) == 0 ||
		    strncmp(path, "/usr/lib", 8) == 0)
			continue;
		elf = elf_file_open(path);
		add_comments(elf, text, size);
		elf_end(elf);
	}
	return text[0];
}
