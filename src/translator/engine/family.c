#include "translator/engine/family.h"

#include "translator/engine/engine.h"
#include "translator/engine/stacks.h"
#include "translator/engine/text.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/sched.h>

/* What members have counted that are no longer there to say. */
static struct legacy {
	enum escape escape;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
} legacies[MOST_FAMILIES];

void thread_visible_counts(const struct thread *thread, uint64_t *counts)
{
	const struct hidden_work *hidden = &thread->hidden;

	if (is_hiding(hidden))
		bytes_copy(counts, hidden->since, sizeof(hidden->since));
	else
		counters_total(&thread->counters, counts);
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] -= hidden->total[event];
}

static bool is_member(const struct thread *thread, int family)
{
	return thread && thread->followed >> family & 1;
}

void family_watch(struct thread *member)
{
	const int *word = NULL;

	if (sys(SYS_prctl, PR_GET_TID_ADDRESS, &word) == 0 && word && *word == member->stack->tid)
		member->tid_word = word;
}

/*
 * A handler that jumps or unwinds leaves its thread native, and the engine does not see it end. A
 * join returns before the task is gone, but after the word has changed. Its memory may have been
 * freed by then, so the kernel makes the comparison.
 */
static bool has_ended_unseen(const struct thread *member)
{
	const struct stack *stack = member->stack;
	const int *word = LOAD(member->tid_word);
	int tid = engine.regions ? LOAD(stack->tid) : 0;

	if (!word)
		return tid && task_is_gone(stack->pid, tid);
	return sys_failed(sys(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, tid));
}

static void add_member(const struct thread *member, uint64_t *sum, enum escape *escape)
{
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	thread_visible_counts(member, now);
	counts_add_change(sum, now, member->at_birth);
	if (!*escape)
		*escape = member->escape;
	if (!*escape &&
	    (member->losses || member->hidden.handlers_abandoned || has_ended_unseen(member)))
		*escape = ESCAPE_LEFT_REGION;
}

void family_join(struct thread *child, const struct thread *parent, uint64_t flags)
{
	if (flags & CLONE_THREAD && flags & CLONE_SETTLS)
		child->followed = parent->following | parent->followed;
	if (child->followed)
		counters_total(&child->counters, child->at_birth);
}

void family_leave(struct thread *thread)
{
	thread->hidden.handlers_abandoned += thread->hidden.frame != NULL;
	for (int i = 0; i < MOST_FAMILIES; i++)
		if (is_member(thread, i))
			add_member(thread, legacies[i].counts, &legacies[i].escape);
	thread->followed = 0;
}

enum escape family_add(int family, uint64_t *sum)
{
	enum escape escape = legacies[family].escape;

	counts_add(sum, legacies[family].counts);
	for (const struct stack *stack = all_stacks; stack; stack = stack->next)
		if (is_member(stack->thread, family))
			add_member(stack->thread, sum, &escape);
	return escape;
}

void family_disband(int family)
{
	for (struct stack *stack = all_stacks; stack; stack = stack->next)
		if (is_member(stack->thread, family))
			stack->thread->followed &= ~(1ULL << family);
	legacies[family] = (struct legacy){ 0 };
}
