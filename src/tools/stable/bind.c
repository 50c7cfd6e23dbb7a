/*
 * Binding lazy calls ahead of time. The loader has no call for this, so each slot is filled from
 * dlvsym(), but only where the loader could reach no other answer. The rest stay lazy.
 */
#include <dlfcn.h>
#include <link.h>
#include <steadycount/stable.h>
#include <string.h>

#include "base/array.h"

#if defined(__x86_64__)
#define JUMP_SLOT R_X86_64_JUMP_SLOT
#elif defined(__aarch64__)
#define JUMP_SLOT R_AARCH64_JUMP_SLOT
#else
#define JUMP_SLOT UINT64_MAX /* no other architecture has a translator */
#endif

#define RESOLVER_SLOT 2 /* of the global offset table; empty unless binding is lazy */
#define VERSION_INDEX 0x7fff

struct loaded_objects {
	ARRAY(char *) names;
	ARRAY(void *) handles; /* the program's is first, and stands for the global scope */
};

struct reference {
	const char *name, *version;
};

/* Return: the value of a dynamic entry, or 0. */
static uintptr_t dynamic_value(const struct link_map *map, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	}
	return 0;
}

/* The loader relocates some entries in place, and not others. */
static void *dynamic_pointer(const struct link_map *map, ElfW(Sxword) tag)
{
	uintptr_t value = dynamic_value(map, tag);

	return (void *)(value && value < map->l_addr ? value + map->l_addr : value);
}

static const char *version_name(const struct link_map *map, const char *strings, unsigned index)
{
	const char *needs = dynamic_pointer(map, DT_VERNEED);
	const char *definitions = dynamic_pointer(map, DT_VERDEF);

	for (size_t left = dynamic_value(map, DT_VERNEEDNUM); left; left--) {
		const ElfW(Verneed) *need = (const void *)needs;
		const char *versions = needs + need->vn_aux;

		for (unsigned i = 0; i < need->vn_cnt; i++) {
			const ElfW(Vernaux) *version = (const void *)versions;

			if (version->vna_other == index)
				return strings + version->vna_name;
			versions += version->vna_next;
		}
		needs += need->vn_next;
	}
	for (size_t left = dynamic_value(map, DT_VERDEFNUM); left; left--) {
		const ElfW(Verdef) *definition = (const void *)definitions;
		const ElfW(Verdaux) *version = (const void *)(definitions + definition->vd_aux);

		if (definition->vd_ndx == index && !(definition->vd_flags & VER_FLG_BASE))
			return strings + version->vda_name;
		definitions += definition->vd_next;
	}
	return NULL;
}

/* Return: false if @scope is ambiguous. Otherwise @target is its definition, or NULL. */
static bool look_up(void *scope, struct reference reference, void **target)
{
	void *any = dlsym(scope, reference.name);
	Dl_info first, exact;

	*target = reference.version ? dlvsym(scope, reference.name, reference.version) : any;
	/* Unlike the loader, dlvsym() passes over an interposer that has no version. */
	return !any || any == *target ||
	       (dladdr(any, &first) && dladdr(*target, &exact) &&
		first.dli_fbase == exact.dli_fbase);
}

/* Return: the definition that every scope from @first on finds, if it finds any; else NULL. */
static void *only_definition(const struct loaded_objects *loaded, size_t first,
			     struct reference reference)
{
	void *only = NULL, *target;

	for (size_t i = first; i < loaded->handles.count; i++) {
		if (!look_up(loaded->handles.items[i], reference, &target) ||
		    (only && target && target != only))
			return NULL;
		only = only ?: target;
	}
	return only;
}

static void *sure_target(const struct loaded_objects *loaded, size_t index,
			 const ElfW(Sym) * symbol, struct reference reference)
{
	void *global, *own;

	/* A program that is not position-independent exports its stub as the function's address. */
	if (symbol->st_shndx == SHN_UNDEF && symbol->st_value)
		return only_definition(loaded, 1, reference);
	/* A definition among its own dependencies cannot be unloaded before it is. */
	if (!look_up(loaded->handles.items[index], reference, &own) || !own ||
	    !look_up(loaded->handles.items[0], reference, &global))
		return NULL;
	if (!global)
		return only_definition(loaded, 1, reference);
	return global == own ? own : NULL;
}

static void bind_object(const struct loaded_objects *loaded, size_t index,
			const struct link_map *map)
{
	const ElfW(Rela) *relocations = dynamic_pointer(map, DT_JMPREL);
	const ElfW(Sym) *symbols = dynamic_pointer(map, DT_SYMTAB);
	const ElfW(Half) *versions = dynamic_pointer(map, DT_VERSYM);
	const char *strings = dynamic_pointer(map, DT_STRTAB);
	void *const *table = dynamic_pointer(map, DT_PLTGOT);
	size_t count = dynamic_value(map, DT_PLTRELSZ) / sizeof(*relocations);

	if (!relocations || !symbols || !strings || !table || !table[RESOLVER_SLOT] ||
	    dynamic_value(map, DT_PLTREL) != DT_RELA ||
	    (dynamic_value(map, DT_FLAGS) & DF_BIND_NOW))
		return;
	for (const ElfW(Rela) *slot = relocations; slot < relocations + count; slot++) {
		size_t number = ELF64_R_SYM(slot->r_info);
		struct reference reference = { .name = strings + symbols[number].st_name };
		void *target;

		if (ELF64_R_TYPE(slot->r_info) != JUMP_SLOT || symbols[number].st_other)
			continue;
		if (versions)
			reference.version =
				version_name(map, strings, versions[number] & VERSION_INDEX);
		target = sure_target(loaded, index, &symbols[number], reference);
		if (target)
			__atomic_store_n((void **)(map->l_addr + slot->r_offset), target,
					 __ATOMIC_RELAXED);
	}
}

static int count_loads(struct dl_phdr_info *object, size_t size, void *loads)
{
	*(unsigned long long *)loads = object->dlpi_adds;
	return 1;
}

/* The loader holds a lock here, so the objects are opened afterwards. */
static int note_name(struct dl_phdr_info *object, size_t size, void *context)
{
	struct loaded_objects *loaded = context;
	char *name = strdup(object->dlpi_name);

	if (name && array_append(&loaded->names, name))
		return 0;
	free(name);
	return -1;
}

static void bind_all(void)
{
	struct loaded_objects loaded = { 0 };
	bool complete = dl_iterate_phdr(note_name, &loaded) == 0;

	for (size_t i = 0; i < loaded.names.count; i++) {
		void *handle = dlopen(i ? loaded.names.items[i] : NULL, RTLD_LAZY | RTLD_NOLOAD);

		if (handle && !array_append(&loaded.handles, handle)) {
			dlclose(handle);
			complete = false;
		}
		free(loaded.names.items[i]);
	}
	for (size_t i = 0; complete && i < loaded.handles.count; i++) {
		struct link_map *map;

		if (dlinfo(loaded.handles.items[i], RTLD_DI_LINKMAP, &map) == 0)
			bind_object(&loaded, i, map);
	}
	for (size_t i = 0; i < loaded.handles.count; i++)
		dlclose(loaded.handles.items[i]);
	free(loaded.names.items);
	free(loaded.handles.items);
	dlerror();
}

void steady_bind_now(void)
{
	static _Atomic unsigned long long bound_loads;
	unsigned long long loads = 0;

	dl_iterate_phdr(count_loads, &loads);
	if (loads != bound_loads)
		bind_all();
	bound_loads = loads;
}
