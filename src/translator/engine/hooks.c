#include "translator/engine/hooks.h"

#include "translator/engine/symbols.h"

#define MOST_HOOKS 256

unsigned (*hooks_choose)(const char *symbol, uintptr_t pc);

static struct hook {
	uintptr_t pc;
	unsigned number;
} hooks[MOST_HOOKS];
static size_t hook_count;

static void consider(const char *symbol, uint64_t offset, const void *context)
{
	const struct area *area = context;
	uintptr_t pc = area->base + offset;
	unsigned number = pc >= area->start && pc < area->end ? hooks_choose(symbol, pc) : 0;

	if (number && hook_count < MOST_HOOKS)
		hooks[hook_count++] = (struct hook){ pc, number };
}

void hooks_add(const struct area *area, const char *path)
{
	hooks_forget(area->start, area->end);
	if (hooks_choose && path && path[0] == '/')
		symbols_visit(path, consider, area);
}

void hooks_forget(uintptr_t start, uintptr_t end)
{
	for (size_t i = hook_count; i--;)
		if (hooks[i].pc >= start && hooks[i].pc < end)
			hooks[i] = hooks[--hook_count];
}

unsigned hooks_at(uintptr_t pc)
{
	for (size_t i = 0; i < hook_count; i++)
		if (hooks[i].pc == pc)
			return hooks[i].number;
	return 0;
}
