/*
 * A snapshot is a process's code cache, written to a file as it ends. A later process that runs the
 * same program maps it privately, at the same addresses, and so has little left to translate.
 *
 * Each part of the engine has one function that passes its state through the calls below, which
 * serves both for saving and for loading.
 */
#ifndef TRANSLATOR_ENGINE_SNAPSHOT_H
#define TRANSLATOR_ENGINE_SNAPSHOT_H

#include "translator/engine/areas.h"
#include "translator/engine/engine.h"

#define SNAPSHOT_VALUES_SIZE (12 * KiB)

struct snapshot {
	bool loading, failed;
	int fd;
	uint64_t start;	    /* of its values, in the file */
	uint64_t *file_end; /* saving: where there is room for more, shared with other writers */
	uint64_t written;
	/* Of the latest snapshot_mapping(): its offset in the file, less its address. */
	uint64_t shift;
	size_t used;
	uint8_t values[SNAPSHOT_VALUES_SIZE];
};

/* The values are left as they are, since clearing them would only touch more of the stack. */
static inline void snapshot_init(struct snapshot *snapshot, bool loading)
{
	snapshot->loading = loading;
	snapshot->failed = false;
	snapshot->used = snapshot->written = 0;
}

/* Save or load a small value. */
void snapshot_bytes(struct snapshot *snapshot, void *value, size_t size);
#define SNAPSHOT_VALUE(snapshot, value) snapshot_bytes(snapshot, &(value), sizeof(value))
/* The same, for what is too large to be among the values. */
void snapshot_copy(struct snapshot *snapshot, void *bytes, size_t size);
/* Loading fails unless @value is as it was when saving. */
void snapshot_require(struct snapshot *snapshot, uint64_t value);
/* Pages of the engine's, which loading maps afresh. Only those given to the next call are saved. */
void snapshot_mapping(struct snapshot *snapshot, void *memory, size_t size, int protection);
void snapshot_part(struct snapshot *snapshot, const void *part, size_t size);
/* Both of those, for data. */
void snapshot_memory(struct snapshot *snapshot, void *memory, size_t size);

/* All that decides how a piece of code is translated. */
static inline uint64_t engine_code_style(void)
{
	return (uint64_t)engine.events << 32 | engine.log << 2 | engine.counts_down << 1 |
	       areas_all_volatile;
}

/* The rest need the lock. */
/* Return: false if @snapshot has failed. */
bool snapshot_begin(struct snapshot *snapshot);
/* Save or load the whole cache. If loading fails, the cache is left for cache_init(). */
void snapshot_engine(struct snapshot *snapshot);
bool snapshot_end(struct snapshot *snapshot);

/* Return: a number for the contents of the file that @fd has open, or 0 if they may change unseen.
 */
uint64_t snapshot_file_identity(int fd);
/*
 * A loaded cache has code for modules that are not yet mapped. Remove that of any other than
 * @area, which may be NULL, from a range that has become executable.
 * An expected @area takes over what was known of its abort handlers.
 * Return: 0, or if @area was expected, where its code is to end. A linker may map more at first.
 */
uintptr_t snapshot_note_code(uintptr_t start, uintptr_t end, struct area *area);

#endif
