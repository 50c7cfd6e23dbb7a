#include "tools/baseline/names.h"

#include <fnmatch.h>
#include <string.h>

#include "tools/baseline/cost.h"
#include "tools/profile/short_name.h"

#define RUST_HASH "*::h????????????????"

static bool matches_any(const char *const *patterns, const char *text)
{
	while (*patterns && fnmatch(*patterns, text, 0) != 0)
		patterns++;
	return *patterns;
}

/* The name of a function template begins with its return type. */
static bool is_in_std(const char *name)
{
	size_t depth = 0;
	const char *start = name;

	for (const char *next = name; *next && (depth || *next != '('); next++) {
		depth += (*next == '<') - (depth && *next == '>');
		if (!depth && *next == ' ' &&
		    !(next - name >= 8 && !strncmp(next - 8, "operator", 8)))
			start = next + 1;
	}
	return strncmp(start, "std::", 5) == 0 || strncmp(start, "__gnu_cxx::", 11) == 0;
}

bool name_is_runtime(const char *name, const char *object)
{
	static const char *const objects[] = {
		"lib[cm].so*",	"lib[cm]-2.*",	   "ld-linux*",
		"ld-2.*",	"ld-musl-*",	   "libpthread[.-]*",
		"libdl[.-]*",	"librt[.-]*",	   "libstdc++.so*",
		"libc++*.so*",	"libgcc_s.so*",	   "libgomp.so*",
		"libomp.so*",	"libjemalloc.so*", "libmimalloc.so*",
		"libtcmalloc*", "\\[vdso]",	   NULL,
	};
	/* Rust's, which are linked into each program. Only they can add methods to str or u32. */
	static const char *const names[] = {
		"core::*",	"alloc::*",
		"hashbrown::*", "<core::*",
		"<alloc::*",	"<hashbrown::*",
		"<std::*",	"__rust_*",
		"__rdl_*",	"__rustc::*",
		"<str>::*",	"<char>::*",
		"<\\[*]>::*",	"<[iuf][1368][2468]>::*",
		"<[iu]8>::*",	"<[iu]size>::*",
		NULL,
	};

	return matches_any(objects, basename(object)) || matches_any(names, name) ||
	       is_in_std(name);
}

bool name_is_harness(const char *name)
{
	static const char *const names[] = { "benchmark::*", "steadycount::*", "<steadycount::*",
					     NULL };

	return matches_any(names, name);
}

bool name_is_system_source(const char *file)
{
	static const char *const folders[] = { "/usr/include/*", "/usr/lib/*", "/rustc/*",
					       "*/include/c++/*", NULL };

	return file && matches_any(folders, file);
}

bool name_is_address(const char *name, const char *object)
{
	const char *file = basename(object);
	size_t length = strlen(file);

	return strncmp(name, file, length) == 0 && strncmp(name + length, "+0x", 3) == 0;
}

bool name_releases_memory(const char *name)
{
	static const char *const names[] = { "free", "operator delete*", "__r*_dealloc", NULL };

	return matches_any(names, name);
}

bool name_is_string_routine(const char *name)
{
	static const char *const names[] = {
		"strlen",  "strnlen",	 "strchr",	"strchrnul", "strrchr", "strcmp",
		"strncmp", "strcasecmp", "strncasecmp", "strcpy",    "strncpy", "stpcpy",
		"stpncpy", "strcat",	 "strncat",	"strstr",    "strspn",	"strcspn",
		"strpbrk", "strdup",	 "strndup",	"memchr",    "memrchr", "rawmemchr",
		"memcmp",  "bcmp",	 "memcpy",	"mempcpy",   "memmove", "memset",
		"wcslen",  NULL,
	};

	return matches_any(names, name);
}

char *name_plain(const char *name)
{
	static const char *const marks[] = { " [clone ", ".isra.",     ".constprop.",
					     ".part.",	 ".lto_priv.", ".llvm." };
	char *plain = text_storable(name), *mark;

	for (size_t i = 0; plain && i < sizeof(marks) / sizeof(*marks); i++) {
		if (*plain && (mark = strstr(plain + 1, marks[i])))
			*mark = '\0';
	}
	if (plain && fnmatch("?*.cold", plain, 0) == 0)
		*strrchr(plain, '.') = '\0';
	if (plain && fnmatch(RUST_HASH, plain, 0) == 0)
		plain[strlen(plain) - (strlen(RUST_HASH) - 1)] = '\0';
	if (plain)
		short_name_drop_variant(plain);
	return plain;
}
