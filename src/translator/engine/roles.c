#include "translator/engine/roles.h"

#include "translator/engine/text.h"

struct named_role {
	const char *name;
	enum role role;
};

/* jemalloc, mimalloc and tcmalloc also have these names after a prefix of their own. */
static const char *const prefixes[] = { "je_", "_rjem_", "mi_", "tc_", "__libc_" };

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
	{ "_Unwind_RaiseException", ROLE_THROW },
};

/* Only after "mi_". */
static const struct named_role mimalloc_names[] = {
	{ "zalloc", ROLE_MALLOC },	     { "malloc_small", ROLE_MALLOC },
	{ "malloc_aligned", ROLE_MALLOC },   { "zalloc_aligned", ROLE_MALLOC },
	{ "calloc_aligned", ROLE_CALLOC },   { "mallocn", ROLE_CALLOC },
	{ "realloc_aligned", ROLE_REALLOC }, { "free_size", ROLE_FREE },
};

/* After "_Znw" and "_Zna", or "_Zdl" and "_Zda". Placement new is not among them. */
static const char *const new_arguments[] = { "m", "mRKSt9nothrow_t", "mSt11align_val_t",
					     "mSt11align_val_tRKSt9nothrow_t" };
static const char *const delete_arguments[] = { "Pv", "Pvm", "PvRKSt9nothrow_t",
						"PvSt11align_val_t", "PvmSt11align_val_t" };

/* After "__rust_". */
static const struct named_role rust_names[] = {
	{ "alloc", ROLE_MALLOC },
	{ "alloc_zeroed", ROLE_MALLOC },
	{ "realloc", ROLE_RUST_REALLOC },
	{ "dealloc", ROLE_FREE },
};

static enum role find(const struct named_role *names, size_t count, const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (names[i].name[0] == name[0] && text_equal(names[i].name, name))
			return names[i].role;
	return ROLE_NONE;
}

static bool is_one_of(const char *const *texts, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (text_equal(texts[i], text))
			return true;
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
			return find(rust_names, ARRAY_SIZE(rust_names), rest);
	return ROLE_NONE;
}

enum role role_of_symbol(const char *name)
{
	const char *rest = text_after(name, "_Z");

	if (rest)
		return role_in_cpp(rest);
	if (text_after(name, "__rust_") || text_after(name, "_RNvC"))
		return role_in_rust(name);
	for (size_t i = 0; !rest && i < ARRAY_SIZE(prefixes); i++)
		rest = text_after(name, prefixes[i]);
	enum role role = find(c_names, ARRAY_SIZE(c_names), rest ? rest : name);

	return role || !text_after(name, "mi_")
		       ? role
		       : find(mimalloc_names, ARRAY_SIZE(mimalloc_names), rest);
}
