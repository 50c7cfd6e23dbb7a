#include "json_load.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

#define ARENA_SIZE (1 << 20)

/* A parse makes hundreds of tiny allocations. The arena is used again once all are released. */
static _Thread_local struct {
	char *bytes;
	size_t size, used, live;
	bool open;
} arena;

static void *allocate(size_t size)
{
	void *block;

	if (!arena.open || size >= arena.size - arena.used)
		return cli_need(malloc(size));
	block = arena.bytes + arena.used;
	arena.used += (size + alignof(max_align_t) - 1) & -alignof(max_align_t);
	arena.live++;
	return block;
}

static void release(void *block)
{
	if ((uintptr_t)block - (uintptr_t)arena.bytes >= arena.size)
		free(block);
	else if (--arena.live == 0)
		arena.used = 0;
}

void json_load_init(void)
{
	json_set_alloc_funcs(allocate, release);
}

char *json_load_unindent(char *text, char *end)
{
	char *kept = text;

	while (text < end) {
		char *newline = memchr(text, '\n', end - text), *next = newline ? newline + 1 : end;

		memmove(kept, text, next - text);
		kept += next - text;
		for (text = next; text < end && *text == ' ';)
			text++;
	}
	*kept = '\0';
	return kept;
}

json_t *json_load_brief(const char *text, size_t size, size_t flags, json_error_t *error)
{
	json_t *document;

	if (!arena.bytes) {
		arena.bytes = cli_need(malloc(ARENA_SIZE));
		arena.size = ARENA_SIZE;
	}
	arena.open = true;
	document = json_loadb(text, size, flags, error);
	arena.open = false;
	return document;
}

void json_load_finish(void)
{
	free(arena.bytes);
	arena.bytes = NULL;
	arena.size = 0;
}
