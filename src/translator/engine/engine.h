/* The engine runs a program's threads from the code cache, for one client: regions, or a run. */
#ifndef TRANSLATOR_ENGINE_ENGINE_H
#define TRANSLATOR_ENGINE_ENGINE_H

#include "translator/engine/thread.h"

struct path_draft;

enum syscall_outcome {
	SYSCALL_UNHANDLED,
	SYSCALL_DONE, /* its result is in the context */
};

/* Every function is called on the engine's terms: see sys.h. */
struct client {
	/* The calling thread, if it may be running translated code. */
	struct thread *(*current)(void);
	/* A first look at each system call. */
	enum syscall_outcome (*syscall)(struct thread *thread);
	/* Called under the lock. Return: memory for a new thread, or NULL. */
	struct thread *(*child_create)(struct thread *parent, struct stack *stack, uint64_t flags);
	/* Called in the child. Return: whether it is to be translated. */
	bool (*child_start)(struct thread *child, uint64_t flags);
	/* The thread is ending, has ended, or never started. Nothing touches it afterwards. */
	void (*thread_end)(struct thread *thread);

	/* These may be NULL. */
	void (*before_translating)(struct thread *thread);
	void (*doubted)(struct thread *thread, enum escape why);
	void (*marker)(struct thread *thread, int marker);
	void (*handler_entered)(struct thread *thread, const void *frame); /* not for faults */
	void (*handler_returned)(struct thread *thread, const void *frame);

	/* Only with @engine.counts_down: the thread's countdown has run out, or it is spinning. */
	void (*counted_out)(struct thread *thread);
	bool (*paused)(struct thread *thread);
	/* Only with @engine.stable. Return: false if the thread is to read the real counter. */
	bool (*read_counter)(struct thread *thread, uint64_t *ns);
	unsigned (*cpu_of)(const struct thread *thread);
};

struct engine {
	int lock; /* guards the cache, the areas and the stacks */
	const struct client *client;
	bool regions;	  /* the program also runs natively, where the engine cannot see */
	bool stable;	  /* show a fixed CPU */
	bool own_clock;	  /* and a fixed number of CPUs, whose counter the client keeps */
	bool counts_down; /* translated code comes to the dispatcher at the end of a turn */
	unsigned events;  /* a bit for each enum translator_event that translated code counts */
	unsigned log;	  /* the enum log_feature of the log that translated code keeps, or 0 */
	/* With LOG_ADDRESSES. Return: what the instruments keep with a new path, or NULL. */
	const void *(*annotate)(const struct path_draft *draft);
	struct sites *sites;  /* NULL until there is a log */
	enum escape given_up; /* why every thread is to go on natively, if it is */
	bool all_handlers;    /* regions: stand in for the handlers of all signals */
	uint64_t doubts;
	enum escape doubt;			  /* the latest */
	uintptr_t uncounted_start, uncounted_end; /* regions: code that is left natively */
};

extern HIDDEN struct engine engine;

static inline bool engine_counts(enum translator_event event)
{
	return engine.events >> event & 1;
}

/* The program may not have run as it would natively. No count that is under way is full. */
static inline void engine_doubt(struct thread *thread, enum escape why)
{
	engine.doubt = why;
	FETCH_ADD(engine.doubts, 1);
	if (engine.client->doubted)
		engine.client->doubted(thread, why);
}

/* Count @events too from now on. Needs the lock. */
void engine_add_events(unsigned events);

/* Where isa_exit goes, on the engine's stack, with the program's registers in the context. */
NORETURN void engine_dispatch(struct thread *thread);
/* Go on at the context's pc: translated, or natively. */
NORETURN void engine_resume(struct thread *thread);
NORETURN void engine_leave(struct thread *thread, enum escape why);
/* Have every thread go on natively when it next leaves the cache, which it soon will. */
void engine_give_up(struct thread *thread, enum escape why);
/* Only note that the thread goes on natively. */
void engine_let_go(struct thread *thread, enum escape why);

#endif
