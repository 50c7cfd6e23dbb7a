/*
 * The ledger: the memory that all the processes of a run share with its supervisor. Each thread's
 * state lives in one of its slots, so that counts survive a crash or a SIGKILL. It is a System V
 * segment because that can be found again after an exec, with no descriptor or file.
 */
#ifndef TRANSLATOR_ENGINE_LEDGER_H
#define TRANSLATOR_ENGINE_LEDGER_H

#include "translator/engine/thread.h"

#include <linux/limits.h>

#define LEDGER_SLOTS 8192
/*
 * For a profile by address alone, the first few slots have a counter for every site. A process with
 * a thread in any other slot keeps a log instead, which is slower but takes little memory.
 */
#define SLOTS_WITH_SITES 16
#define LEDGER_ROWS ((size_t)1 << 20)

struct ledger_slot {
	uint32_t taken;
	int pid, tid;	/* 0 until the thread has started */
	uint32_t space; /* which PID namespace those are in; 0 is the supervisor's */
	bool killed;	/* by a SIGKILL from within the run */
	uint32_t row;	/* plus one */
};

struct row {
	int pid, tid;
	uint32_t slot;
	bool finished;
	char program[PROGRAM_NAME_SIZE];
	uint64_t counts[TRANSLATOR_EVENT_COUNT]; /* until it is finished, the slot's at its start */
};

#define SHARED_PROGRAMS 1024

/* See launcher/sharing.c. */
struct sharing {
	char path[48];		/* of the supervisor's file */
	uint64_t device, inode; /* 0 if it has none */
	uint64_t file_end, written;
	struct shared_program {
		uint64_t key;
		uint64_t snapshot; /* where the latest starts, plus one */
		uint32_t starts, saves, blocks;
		bool saving;
	} programs[SHARED_PROGRAMS];
};

struct ledger {
	uint64_t layout; /* differs between builds that cannot work together */
	size_t size;
	int id;
	struct translator_request request;
	char launcher[PATH_MAX];
	uint64_t root_device, root_inode;
	size_t site_counts_size; /* in each of those slots, or 0 */
	size_t threads_at, rows_at, spans_at;
	size_t schedule_at;	  /* 0 unless the run takes turns */
	size_t sites_at, tree_at; /* 0 unless the run needs instruments */

	uint32_t slot_count, row_count, space_count;
	uint32_t variations, unfixed; /* the second has those that turns and seeds leave open */
	/* The first escape of a thread whose slot has since been reused. */
	uint32_t escape;
	int escaped_pid;
	char escaped_program[PROGRAM_NAME_SIZE];
	struct sharing sharing;
	struct ledger_slot slots[LEDGER_SLOTS];
};

#define LEDGER_LAYOUT (sizeof(struct ledger) << 32 | sizeof(struct thread))

static inline struct thread *ledger_thread(const struct ledger *ledger, size_t slot)
{
	size_t site_counts = smaller(slot, SLOTS_WITH_SITES) * ledger->site_counts_size;

	return (struct thread *)((char *)ledger + ledger->threads_at + site_counts) + slot;
}

static inline size_t ledger_slot_of(const struct ledger *ledger, const struct thread *thread)
{
	const struct thread *first_without = ledger_thread(ledger, SLOTS_WITH_SITES);

	if (thread >= first_without)
		return SLOTS_WITH_SITES + (thread - first_without);
	return ((char *)thread - (char *)ledger_thread(ledger, 0)) /
	       (sizeof(*thread) + ledger->site_counts_size);
}

static inline struct row *ledger_rows(const struct ledger *ledger)
{
	return (struct row *)((char *)ledger + ledger->rows_at);
}

/* Return: the part that starts at @offset, or NULL for one that the run does not have. */
static inline void *ledger_part(const struct ledger *ledger, size_t offset)
{
	return offset ? (char *)ledger + offset : NULL;
}

static inline void ledger_note_seen(struct ledger *ledger, enum steady_variation variation)
{
	if (!(LOAD(ledger->variations) & variation))
		__atomic_fetch_or(&ledger->variations, variation, __ATOMIC_RELAXED);
}

static inline void ledger_note_unfixed(struct ledger *ledger, enum steady_variation variation)
{
	ledger_note_seen(ledger, variation);
	if (!(LOAD(ledger->unfixed) & variation))
		__atomic_fetch_or(&ledger->unfixed, variation, __ATOMIC_RELAXED);
}

/* Store the counts of the whole run so far. */
void ledger_total(const struct ledger *ledger, uint64_t counts[TRANSLATOR_EVENT_COUNT]);
/* Return: a free slot's thread, or NULL. Slots of dead threads in namespace @space are reused. */
struct thread *ledger_take(struct ledger *ledger, uint32_t space);
/* Record that the caller is @thread. */
void ledger_claim(struct ledger *ledger, struct thread *thread, uint32_t space);
/* Finish the thread's row, if any, and begin one for its present program. */
void ledger_begin_row(struct ledger *ledger, struct thread *thread);
/* SIGKILL is about to go to @pid in namespace @space, or if negative to that process group. */
void ledger_note_kill(struct ledger *ledger, int pid, uint32_t space);
/* Why the thread's work escaped. One that was killed before its program began has missed none. */
enum escape ledger_escape(const struct ledger *ledger, const struct thread *thread);
void ledger_release(struct ledger *ledger, struct thread *thread);
void ledger_note_escape(struct ledger *ledger, const struct thread *thread, enum escape escape);

#endif
