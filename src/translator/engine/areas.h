/* What the engine knows of the program's executable memory. All of these need the lock. */
#ifndef TRANSLATOR_ENGINE_AREAS_H
#define TRANSLATOR_ENGINE_AREAS_H

#include "translator/engine/sys.h"

/* Whether a file's code has abort handlers of restartable sequences: see rseq.c. */
enum abort_handlers {
	HANDLERS_UNKNOWN,
	HANDLERS_NONE,
	HANDLERS_SOME
};

struct area {
	uintptr_t start, end;
	uintptr_t base; /* where its file's first byte would be */
	/* For a file's code, whose translations draw on each other: all that was mapped. */
	uintptr_t module_start, module_end;
	uint64_t file;	 /* see snapshot_file_identity() */
	uint32_t object; /* as in sites.h */
	enum abort_handlers handlers;
	bool executable, writable, shared;
	bool trapped;	  /* the program believes it writable: see write_traps.h */
	uint64_t seen_at; /* regions: areas_generation when the kernel was asked, if it was */
};

/* Regions raise this as they start, since the program may have changed its mappings unseen. */
extern HIDDEN uint64_t areas_generation;

/* While this is set, all code that is translated verifies itself. */
extern HIDDEN bool areas_all_volatile;

/* Whether the code can change without a system call that the engine sees. */
static inline bool area_is_volatile(const struct area *area)
{
	return area->writable || area->shared || area->seen_at || areas_all_volatile;
}

/* Return: whether @pc is executable. The kernel is asked about an address that is not known. */
bool areas_find(uintptr_t pc, struct area *area);
/* Return: the area that is recorded for @address, if any. */
struct area *areas_known(uintptr_t address);
/* Return: the first that ends after @address, if any. */
const struct area *areas_from(uintptr_t address);
/*
 * Return: how many of @size bytes of an area can be read. A file may end before its mapping does,
 * and a region does not see what was protected outside it.
 */
size_t areas_readable(uintptr_t start, size_t size);

/* These remove the translations that the change makes doubtful. */
void areas_add(const struct area *area, bool from_file, const char *path);
void areas_forget(uintptr_t start, uintptr_t end);
void areas_protect(uintptr_t start, uintptr_t end, int protection);
void areas_trap(uintptr_t start, uintptr_t end);
void areas_discard_code(uintptr_t start, uintptr_t end);

/* In the child of a fork that was made during a change. */
void areas_abandon(void);

#endif
