/* Code that the dynamic linker has loaded changes only through it, and so needs no verifying. */
#include "translator/engine/areas.h"
#include "translator/engine/maps.h"
#include "translator/region/regions.h"

#include <link.h>

static struct history {
	unsigned long long loads, unloads;
} seen;

static int read_history(struct dl_phdr_info *module, size_t size, void *history)
{
	*(struct history *)history = (struct history){ module->dlpi_adds, module->dlpi_subs };
	return 1;
}

static void add_segment(const struct dl_phdr_info *module, const Elf64_Phdr *segment)
{
	uintptr_t address = module->dlpi_addr + segment->p_vaddr;
	struct area area = { .start = align_down(address, page_size),
			     .end = align_up(address + segment->p_memsz, page_size),
			     .base = address - segment->p_offset,
			     .executable = true,
			     .writable = segment->p_flags & PF_W };
	struct area mapping;

	lock_take(&engine.lock);
	const struct area *known = areas_known(area.start);

	/* The linker's name for a module may be empty, or relative to a folder since left. */
	if (!known || known->seen_at)
		areas_add(&area, true, engine.profile ? maps_find(address, &mapping) : NULL);
	lock_release(&engine.lock);
}

static int add_module(struct dl_phdr_info *module, size_t size, void *unused)
{
	for (int i = 0; i < module->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &module->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			add_segment(module, segment);
	}
	return 0;
}

void modules_refresh(bool all)
{
	struct history now;

	dl_iterate_phdr(read_history, &now);
	if (!all && now.loads == LOAD(seen.loads) && now.unloads == LOAD(seen.unloads))
		return;
	/* Another module may have come and gone at any of the known addresses. */
	if (all || now.unloads != LOAD(seen.unloads)) {
		lock_take(&engine.lock);
		areas_forget(0, UINTPTR_MAX);
		lock_release(&engine.lock);
	}
	dl_iterate_phdr(add_module, NULL);
	STORE(seen.loads, now.loads);
	STORE(seen.unloads, now.unloads);
}
