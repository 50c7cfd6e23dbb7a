#include "translator/engine/roles.h"

#include "translator/engine/text.h"

struct named_role {
	const char *name;
	enum role role;
};

static const char *const prefixes[] = { "_rjem_", "je_", "tc_", "__libc_" };

static const struct named_role c_names[] = {
	{ "malloc", ROLE_MALLOC },
	{ "valloc", ROLE_MALLOC },
	{ "pvalloc", ROLE_MALLOC },
	{ "mallocx", ROLE_MALLOC },
	{ "calloc", ROLE_CALLOC },
	{ "memalign", ROLE_MEMALIGN },
	{ "aligned_alloc", ROLE_MEMALIGN },
	{ "posix_memalign", ROLE_POSIX_MEMALIGN },
	{ "realloc", ROLE_REALLOC },
	{ "rallocx", ROLE_REALLOC },
	{ "reallocarray", ROLE_REALLOCARRAY },
	{ "free", ROLE_FREE },
	{ "dallocx", ROLE_FREE },
	{ "sdallocx", ROLE_FREE },
	{ "free_sized", ROLE_FREE },
	{ "free_aligned_sized", ROLE_FREE },
	{ "malloc_default", ROLE_INNER },
	{ "_mi_malloc_generic", ROLE_INNER },
	{ "_Unwind_RaiseException", ROLE_THROW },
};

/*
 * After "mi_", as are the names above. Unlike a C library, mimalloc inlines malloc() in the rest of
 * its interface, so all of that must be here.
 */
static const struct named_role mimalloc_names[] = {
	{ "zalloc", ROLE_MALLOC },
	{ "umalloc", ROLE_MALLOC },
	{ "uzalloc", ROLE_MALLOC },
	{ "new", ROLE_MALLOC },
	{ "alloc_new", ROLE_MALLOC },
	{ "try_new", ROLE_MALLOC },
	{ "mallocn", ROLE_CALLOC },
	{ "ucalloc", ROLE_CALLOC },
	{ "new_n", ROLE_CALLOC },
	{ "alloc_new_n", ROLE_CALLOC },
	{ "rezalloc", ROLE_REALLOC },
	{ "reallocf", ROLE_REALLOC },
	{ "urealloc", ROLE_REALLOC },
	{ "new_realloc", ROLE_REALLOC },
	{ "reallocn", ROLE_REALLOCARRAY },
	{ "recalloc", ROLE_REALLOCARRAY },
	{ "new_reallocn", ROLE_REALLOCARRAY },
	{ "aligned_recalloc", ROLE_REALLOCARRAY },
	{ "aligned_offset_recalloc", ROLE_REALLOCARRAY },
	{ "strdup", ROLE_STRDUP },
	{ "mbsdup", ROLE_STRDUP },
	{ "strndup", ROLE_STRNDUP },
	{ "free_size", ROLE_FREE },
	{ "cfree", ROLE_FREE },
	{ "ufree", ROLE_FREE },
	{ "heap_destroy", ROLE_FREE_HEAP },
	{ "heap_new", ROLE_HOUSEKEEPING },
	{ "heap_new_ex", ROLE_HOUSEKEEPING },
	{ "heap_new_in_arena", ROLE_HOUSEKEEPING },
	{ "realpath", ROLE_INNER },
	{ "wcsdup", ROLE_INNER },
	{ "dupenv_s", ROLE_INNER },
	{ "reallocarr", ROLE_INNER },
};

/* Each of mimalloc's names may end in these, which only add arguments after the usual ones. */
static const char *const mimalloc_endings[] = { "_small", "_aligned", "_at", "_nothrow" };

/* After "_Znw" and "_Zna", or "_Zdl" and "_Zda". Placement new is not among them. */
static const char *const new_arguments[] = { "m", "mRKSt9nothrow_t", "mSt11align_val_t",
					     "mSt11align_val_tRKSt9nothrow_t" };
static const char *const delete_arguments[] = { "Pv", "Pvm", "PvRKSt9nothrow_t",
						"PvSt11align_val_t", "PvmSt11align_val_t" };

/* After "__rust_". */
static const struct named_role rust_names[] = {
	{ "alloc", ROLE_RUST_ALLOC },
	{ "alloc_zeroed", ROLE_RUST_ALLOC },
	{ "realloc", ROLE_RUST_REALLOC },
	{ "dealloc", ROLE_FREE },
};

/* A symbol may end in a version, or in what a compiler adds to a copy of a function. */
static bool is_end(const char *rest)
{
	return !*rest || *rest == '@' || *rest == '.';
}

static bool is_end_in_mimalloc(const char *rest)
{
	for (size_t i = 0; i < ARRAY_SIZE(mimalloc_endings); i++)
		rest = text_after(rest, mimalloc_endings[i]) ?: rest;
	return is_end(rest);
}

static enum role find(const struct named_role *names, size_t count, const char *name,
		      bool (*ends)(const char *rest))
{
	for (size_t i = 0; i < count; i++) {
		const char *rest =
			names[i].name[0] == name[0] ? text_after(name, names[i].name) : NULL;

		if (rest && ends(rest))
			return names[i].role;
	}
	return ROLE_NONE;
}

static bool is_one_of(const char *const *texts, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++) {
		const char *rest = text_after(text, texts[i]);

		if (rest && is_end(rest))
			return true;
	}
	return false;
}

static enum role role_in_cpp(const char *name)
{
	if ((text_after(name, "nw") || text_after(name, "na")) &&
	    is_one_of(new_arguments, ARRAY_SIZE(new_arguments), name + 2))
		return ROLE_MALLOC;
	if ((text_after(name, "dl") || text_after(name, "da")) &&
	    is_one_of(delete_arguments, ARRAY_SIZE(delete_arguments), name + 2))
		return ROLE_FREE;
	return ROLE_NONE;
}

/* Newer compilers mangle these, as members of a crate named __rustc. */
static enum role role_in_rust(const char *name)
{
	for (const char *rest; *name; name++)
		if (*name == '_' && (rest = text_after(name, "__rust_")))
			return find(rust_names, ARRAY_SIZE(rust_names), rest, is_end);
	return ROLE_NONE;
}

static enum role role_in_mimalloc(const char *name)
{
	const char *rest = text_after(name, "heap_") ?: text_after(name, "theap_");
	enum role role = find(mimalloc_names, ARRAY_SIZE(mimalloc_names), name, is_end_in_mimalloc);

	if (role)
		return role;
	if (!rest)
		return find(c_names, ARRAY_SIZE(c_names), name, is_end_in_mimalloc);
	role = find(mimalloc_names, ARRAY_SIZE(mimalloc_names), rest, is_end_in_mimalloc)
		       ?: find(c_names, ARRAY_SIZE(c_names), rest, is_end_in_mimalloc);
	return role ? role | ROLE_WITH_HEAP : ROLE_NONE;
}

const char *name_without_prefixes(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		name = text_after(name, prefixes[i]) ?: name;
	return name;
}

static enum role role_of_name(const char *name)
{
	const char *rest = text_after(name, "_Z");

	if (rest)
		return role_in_cpp(rest);
	if (text_after(name, "__rust_") || text_after(name, "_RNvC"))
		return role_in_rust(name);
	rest = text_after(name, "mi_");
	return rest ? role_in_mimalloc(rest)
		    : find(c_names, ARRAY_SIZE(c_names), name_without_prefixes(name), is_end);
}

/* GCC makes copies that lack some arguments, or the start of the function. */
static bool is_changed_copy(const char *name)
{
	for (; *name; name++)
		if (text_after(name, ".constprop") || text_after(name, ".isra") ||
		    text_after(name, ".part"))
			return true;
	return false;
}

enum role role_of_symbol(const char *name)
{
	enum role role = role_of_name(name);

	if (!role || !is_changed_copy(name))
		return role;
	return role_allocates(role) ? ROLE_INNER : role == ROLE_FREE ? ROLE_FREE_HEAP : role;
}
