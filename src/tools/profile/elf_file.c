#include "tools/profile/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define BUILD_ID_DIGITS 128

/* Every process of one architecture has the same vDSO, so ours stands for the command's. */
static Elf *open_vdso(void)
{
	ElfW(Ehdr) *header = (void *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return NULL;
	return elf_memory((char *)header,
			  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

Elf *elf_file_open(const char *path)
{
	Elf *elf;
	int fd;

	elf_version(EV_CURRENT);
	if (strcmp(path, OBJECT_VDSO) == 0)
		return open_vdso();
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return NULL;
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) < 0)) {
		elf_end(elf);
		elf = NULL;
	}
	close(fd);
	return elf;
}

/* Store the build ID in hexadecimal, or "" if there is none. */
static void build_id(Elf *elf, char text[BUILD_ID_DIGITS + 1])
{
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	text[0] = '\0';
	for (ssize_t i = 0; i < size && i < BUILD_ID_DIGITS / 2; i++)
		sprintf(text + 2 * i, "%02x", ((const unsigned char *)bytes)[i]);
}

/* A debug file left from another build would give wrong names. */
static Elf *open_matching(const char *path, const char *wanted)
{
	char found[BUILD_ID_DIGITS + 1];
	Elf *elf = elf_file_open(path);

	if (!elf)
		return NULL;
	build_id(elf, found);
	if (strcmp(found, wanted) == 0)
		return elf;
	elf_end(elf);
	return NULL;
}

/* libdwfl searches the same places, but then asks the servers in DEBUGINFOD_URLS. */
Elf *elf_file_open_debug(Elf *elf, const char *path)
{
	static const struct {
		const char *root, *folder;
	} places[] = { { "", "" }, { "", ".debug/" }, { DEBUG_ROOT, "" } };
	char id[BUILD_ID_DIGITS + 1], candidate[PATH_MAX];
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
	Elf *debug = NULL;

	build_id(elf, id);
	if (id[0]) {
		snprintf(candidate, sizeof(candidate), DEBUG_ROOT "/.build-id/%.2s/%s.debug", id,
			 id + 2);
		debug = open_matching(candidate, id);
	}
	for (size_t i = 0; link && !debug && i < sizeof(places) / sizeof(*places); i++) {
		snprintf(candidate, sizeof(candidate), "%s%.*s%s%s", places[i].root,
			 (int)(basename(path) - path), path, places[i].folder, link);
		if (strcmp(candidate, path) != 0)
			debug = open_matching(candidate, id);
	}
	return debug;
}

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names) < 0)
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, header)) {
		const char *found = elf_strptr(elf, names, header->sh_name);

		if (found && strcmp(found, name) == 0 && header->sh_type != SHT_NOBITS)
			return section;
	}
	return NULL;
}

/* Find "2.36" in the banner that glibc prints when it is run. Return: its length, or 0. */
static int glibc_release(Elf *elf, const char **release)
{
	static const char marker[] = " release version ";
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(elf, ".rodata", &header), NULL);
	const char *found = data ? memmem(data->d_buf, data->d_size, marker, strlen(marker)) : NULL;
	const char *end =
		found ? memchr(found, '\n', (char *)data->d_buf + data->d_size - found) : NULL;

	if (!end)
		return 0;
	*release = found + strlen(marker);
	return (int)(end - *release) - (end[-1] == '.');
}

bool elf_file_describe_libc(const char *path, char *text, size_t size)
{
	const char *name = basename(path), *release = "";
	char id[BUILD_ID_DIGITS + 1];
	int length;
	Elf *elf;

	if (strncmp(name, "libc.so", 7) != 0 && strncmp(name, "libc-2.", 7) != 0 &&
	    strncmp(name, "ld-musl-", 8) != 0)
		return false;
	elf = elf_file_open(path);
	if (!elf)
		return false;
	build_id(elf, id);
	length = glibc_release(elf, &release);
	snprintf(text, size, "%s%.*s%s%.8s", length ? "glibc " : name, length, release,
		 id[0] ? ", build " : "", id);
	elf_end(elf);
	return true;
}
