/*
 * The seam between the engine and the instruments. Translated code appends a record to its thread's
 * log for each path that it runs. When the log is full, and before whatever else could matter, the
 * engine hands it to the readers. They are portable C, and run on the engine's terms (sys.h).
 */
#ifndef TRANSLATOR_ENGINE_LOG_H
#define TRANSLATOR_ENGINE_LOG_H

#include "translator/engine/paths.h"
#include "translator/engine/thread.h"

#define LOG_RECORDS 2048

/* What a record says of its path. For most records, a reader needs to look no further. */
union summary {
	struct {
		uint32_t path : PATH_BITS;
		uint32_t transfer : 3;
		uint32_t has_operands : 1, has_lines : 1, : 1;
		uint32_t instructions : 5;
	};
	uint32_t word;
};

/* The same as masks and a shift, from which compilers make quicker code. */
#define SUMMARY_TRANSFER(transfer) ((uint32_t)(transfer) << PATH_BITS)
#define SUMMARY_OPERANDS (1U << (PATH_BITS + 3))
#define SUMMARY_LINES (1U << (PATH_BITS + 4))
#define SUMMARY_INSTRUCTIONS (PATH_BITS + 6)

union record {
	struct {
		uint32_t sp; /* the low half, just before a path's transfer */
		union summary summary;
	};
	uint64_t operand; /* see enum capture */
};

static inline union summary summary_of(const struct path *path, uint32_t number)
{
	return (union summary){ { .path = number,
				  .transfer = path->transfer,
				  .has_operands = path->captures != CAPTURE_NOTHING,
				  .has_lines = path->has_lines,
				  .instructions = path->counts[TRANSLATOR_INSTRUCTIONS] } };
}

struct batch {
	const struct path *paths; /* by the numbers in the records */
	const union record *records, *end;
	const uint64_t *addresses; /* those of each path in turn */
};

/* What happens between paths. The readers have seen all the records before it. */
enum log_event {
	LOG_HANDLER_ENTERED,   /* with the signal's frame; the context is the handler's */
	LOG_HANDLER_RETURNED,  /* with the same frame */
	LOG_SYSCALL,	       /* the context's system call is about to be made */
	LOG_PAUSED,	       /* the next path is about to run, with the context */
	LOG_SYSCALL_UNDONE,    /* the last path, which was a system call, did not run after all */
	LOG_REPEATS_CUT_SHORT, /* with those that a string instruction made before a signal */
	LOG_UNCOUNTED_RETURN,  /* under an outer translator: the next path is that return */
};

struct log_reader {
	struct log_reader *next;
	void (*read)(struct log_reader *reader, struct thread *thread, const struct batch *batch);
	void (*notice)(struct log_reader *reader, struct thread *thread, enum log_event event,
		       uintptr_t value);
};

/* The memory for records, which end at @end, and for the addresses that lie beyond them. */
struct log_buffer {
	union record *end;
	struct log_buffer *next_free;
};

/*
 * A log stays with an engine stack, from one thread to the next. Each adds @own_buffer to a
 * pool, so there is always one to take. A thread that has done little gives its buffer back
 * while it waits, so a thousand such threads touch only a few.
 */
struct log {
	struct log_buffer own_buffer, *buffer; /* the second is NULL while it has none */
	bool is_in_pool;		       /* of own_buffer */
	union record *first;		       /* of the records in use */
	struct log_reader *readers;
	uint64_t refills; /* times that this thread has found it full */
	/* A reader sets this, at any notice, to have LOG_PAUSED before the thread goes much
	 * further. */
	bool watched;
	uint64_t reader_state[96]; /* for one reader, which would else take a page of its own */
};

/*
 * Each path starts with a test for room: the second byte of the thread's cursor must not be zero.
 * So the records end at a multiple of this, and up to 256 bytes more may be written beyond them.
 */
#define LOG_ALIGNMENT 65536

/* Keep the log, with @features, from now on. Needs the lock. Return: false with no memory. */
bool log_add_features(unsigned features);
/* Return: the thread's log, or NULL if there is no memory. */
struct log *log_of(struct thread *thread);
/* Empty the log, and make sure that there is one. Return: false if there is no memory. */
bool log_make_room(struct thread *thread);

/* The path that is about to run is to be followed by LOG_PAUSED. */
void log_watch(struct thread *thread);

/* The rest do nothing for a thread that keeps no log. It must not be in the middle of a path. */
void log_flush(struct thread *thread);
/* Flush the log of a thread that is about to wait, and lend its buffer if it is a small one. */
void log_before_wait(struct thread *thread);
void log_notify(struct thread *thread, enum log_event event, uintptr_t value);
/* Add a path that translated code will not get to record. */
void log_add_path(struct thread *thread, const struct path *path);
/* Remove the last record, which has no operands. Return: its path, or NULL. */
const struct path *log_take_back(struct thread *thread);

#endif
