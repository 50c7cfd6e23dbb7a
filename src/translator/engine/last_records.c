#include "translator/engine/last_records.h"

#include "translator/engine/engine.h"
#include "translator/engine/log.h"
#include "translator/engine/stacks.h"

#include <time.h>

/* A thread that a debugger holds will never come, so neither side waits for ever. */
#define PAUSE_NS 100000
#define MOST_PAUSES 5000

static void pause_briefly(void)
{
	sys(SYS_nanosleep, &(struct timespec){ .tv_nsec = PAUSE_NS }, NULL);
}

/* Return: whether any is still in the cache. One in a system call has emptied its log. */
static bool ask_others_to_stop(const struct thread *thread)
{
	bool running = false;

	lock_take(&engine.lock);
	for (struct stack *stack = all_stacks; stack; stack = stack->next) {
		struct thread *other = stack->thread;

		if (!other || other == thread || stack->pid != thread->stack->pid)
			continue;
		STORE(other->must_stop, true);
		STORE(other->recalled, true);
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
		running |= LOAD(other->epoch) != 0;
	}
	lock_release(&engine.lock);
	return running;
}

void last_records_collect(const struct thread *thread)
{
	/* Threads that take turns empty their logs as each turn ends. */
	if (!(engine.log & LOG_KEPT) || thread->run.task)
		return;
	for (int i = 0; i < MOST_PAUSES && ask_others_to_stop(thread); i++)
		pause_briefly();
}

void last_records_give(struct thread *thread)
{
	log_flush(thread);
	STORE(thread->epoch, 0);
	for (int i = 0; i < 2 * MOST_PAUSES; i++)
		pause_briefly();
	thread->must_stop = false;
	engine_resume(thread);
}
