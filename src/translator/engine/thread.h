/* What the engine keeps for each thread. Translated code reaches it through a register. */
#ifndef TRANSLATOR_ENGINE_THREAD_H
#define TRANSLATOR_ENGINE_THREAD_H

#include "machine.h"
#include "translator/engine/counters.h"
#include "translator/engine/offsets.h"
#include "translator/engine/sys.h"

#define PROGRAM_NAME_SIZE 64

/* Why some of a thread's work ran natively. */
enum escape {
	ESCAPE_NONE,
	ESCAPE_INSTRUCTION,
	ESCAPE_THREAD_REGISTER,
	ESCAPE_NO_MEMORY,
	ESCAPE_NO_DESCRIPTOR,
	ESCAPE_TOO_MANY_THREADS,
	ESCAPE_PRIVILEGED,
	ESCAPE_FOREIGN_PROGRAM,
	ESCAPE_TRACED,
	ESCAPE_ISOLATED,
	ESCAPE_OWN_RUN,
	ESCAPE_NOT_STARTED,
	ESCAPE_OUTLIVED,
	ESCAPE_LEFT_REGION,
	ESCAPE_FAULT_HANDLER,
	ESCAPE_CODE_CHANGED,
	ESCAPE_SEQUENCE,
	ESCAPE_FILTER,
};

/* For regions under an outer translator: the work that they leave out. */
struct hidden_work {
	unsigned uncounted_calls; /* how deep the thread is in them */
	const void *frame;	  /* of the outermost asynchronous handler that it is in, or 0 */
	uint64_t handlers_abandoned;
	uint64_t total[TRANSLATOR_EVENT_COUNT];
	uint64_t since[TRANSLATOR_EVENT_COUNT];
};

static inline bool is_hiding(const struct hidden_work *hidden)
{
	return hidden->uncounted_calls || hidden->frame;
}

struct thread_signals {
	struct action *actions;
	uintptr_t alternate_stack, alternate_stack_size;
	bool hides_blocked_fault; /* see write_traps.h */
	bool put_off;		  /* a signal has been deferred since this was last cleared */
};

struct thread_in_regions {
	unsigned running;	  /* regions on this thread */
	unsigned native_handlers; /* that have begun on it and not returned */
	uint64_t following;	  /* a bit for each running region that takes in new threads */
	uint64_t followed;	  /* and for each region that took this thread in */
	uint64_t at_birth[TRANSLATOR_EVENT_COUNT];
	unsigned settled; /* the events in last_total, if the thread has run only natively since */
	uint64_t last_total[TRANSLATOR_EVENT_COUNT];
	uint64_t total_at_hold; /* of instructions, as the thread's last region began */
	const int *tid_word;	/* that the kernel clears as a followed thread ends, if known */
};

struct thread_in_run {
	struct task *task; /* NULL unless it takes turns */
	int64_t countdown; /* the backward and indirect branches that are left of its turn */
	int *tid_word;	   /* holds a stand-in for its ID while it starts: see turns/threads.c */
	char program[PROGRAM_NAME_SIZE];
	uint64_t random; /* the state of a seeded run's generator */
	bool traced;
	bool borrows_memory; /* from its parent, as after a vfork */
	struct hidden_work hidden;
};

/* Its own fields are for running translated code. Those up to the context are in offsets.h. */
struct thread {
	struct thread *self;
	uintptr_t engine_sp;
	struct exit *exit;     /* by which it left the cache; NULL if a lookup missed */
	uintptr_t destination; /* where isa_enter() jumps */
	uint64_t deferred;     /* signals that the engine has blocked until it enters the cache */
	uint64_t shielded;     /* block all signals before moving to the engine's stack */
	uint64_t unshielded_mask;
	uint64_t epoch;	 /* of the oldest code that it may be running; 0 if none */
	uint64_t inside; /* regions: it went in, and has made no uncounted call since */
	uint64_t losses; /* regions: how often it came out in some other way */
	uint64_t spill[7];
	uint64_t recalled;	  /* its next lookup is to miss */
	union record *log_cursor; /* where its next record goes; NULL until it has a log */
	uint64_t *address_cursor; /* and its next address */
	struct context context
		__attribute__((aligned(16))); /* the program's registers, while in the engine */

	uint64_t *section, no_section; /* rseq_cs in its rseq area, or the stand-in for that */
#ifdef ISA_HAS_THREAD_STATE
	struct isa_thread isa;
#endif
	struct stack *stack;
	struct debt debt;      /* that goes with the context */
	uint32_t syscall_site; /* that counted the system call being made, if one did in place */
	enum escape escape;
	bool native;	/* it has left the cache for good, unless its next instruction faults */
	bool must_stop; /* see last_records.h */
	uint64_t life;	/* rises when the structure passes to another thread */
	struct thread_signals signal;
	struct thread_in_regions region;
	struct thread_in_run run;

	struct thread_counters counters; /* never zeroed: readers take differences */
	uint64_t site_counts[];		 /* only some threads have room for these: see ledger.h */
};

static inline void thread_reveal_tid(struct thread *thread)
{
	if (thread->run.tid_word)
		*thread->run.tid_word = (int)sys(SYS_gettid);
	thread->run.tid_word = NULL;
}

#define THREAD_FIELD_AT(field, offset) \
	_Static_assert(offsetof(struct thread, field) == (offset), "offsets.h is out of date")
THREAD_FIELD_AT(self, THREAD_SELF);
THREAD_FIELD_AT(engine_sp, THREAD_ENGINE_SP);
THREAD_FIELD_AT(exit, THREAD_EXIT);
THREAD_FIELD_AT(destination, THREAD_DESTINATION);
THREAD_FIELD_AT(deferred, THREAD_DEFERRED);
THREAD_FIELD_AT(shielded, THREAD_SHIELDED);
THREAD_FIELD_AT(unshielded_mask, THREAD_UNSHIELDED_MASK);
THREAD_FIELD_AT(epoch, THREAD_EPOCH);
THREAD_FIELD_AT(inside, THREAD_INSIDE);
THREAD_FIELD_AT(losses, THREAD_LOSSES);
THREAD_FIELD_AT(spill, THREAD_SPILL);
THREAD_FIELD_AT(recalled, THREAD_RECALLED);
THREAD_FIELD_AT(log_cursor, THREAD_LOG_CURSOR);
THREAD_FIELD_AT(address_cursor, THREAD_ADDRESS_CURSOR);
THREAD_FIELD_AT(context, THREAD_CONTEXT);

#endif
