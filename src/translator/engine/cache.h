/* The code cache: blocks, the links between them, and their removal. Changes need the lock. */
#ifndef TRANSLATOR_ENGINE_CACHE_H
#define TRANSLATOR_ENGINE_CACHE_H

#include "translator/engine/chunks.h"

/* Rises at each flush. A thread notes it before it runs translated code. */
extern HIDDEN uint64_t cache_epoch;

/* Start with an empty cache. Return: false if there is no memory. */
bool cache_init(void);
/* Call this first, to make a cache that other processes can use. Return: whether they can. */
bool cache_share_misses(void);
void cache_snapshot(struct snapshot *snapshot);
/* In blocks. */
size_t cache_size(void);
/* Return: the block to run for @pc, if any. With @padded, one that indirect branches can reach. */
struct block *cache_find(uintptr_t pc, struct debt debt, bool padded);
/* Whether any instruction in this range is translated. It looks at every block. */
bool cache_holds(uintptr_t start, uintptr_t end);
/* Return: a chunk near @pc with room for a trace, or NULL. It may flush the cache. */
struct chunk *cache_reserve(uintptr_t pc);
void cache_add(struct trace *trace);
void cache_link(struct exit *exit, struct block *block);
/* Let indirect branches find a padded block without the dispatcher. */
void cache_list_pad(struct block *block);
/* Remove the translations of these addresses. A thread that is in one runs to its next exit. */
void cache_invalidate(uintptr_t start, uintptr_t end);
void cache_flush(void);
/* Start afresh in the child of a fork, if the parent's cache is shared or @torn. */
void cache_after_fork(bool torn);

#endif
