#include "translator/engine/family.h"

#include "translator/engine/stacks.h"
#include "translator/engine/text.h"

#include <linux/sched.h>

static const uint64_t zeros[TRANSLATOR_EVENT_COUNT];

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
	counts_add_change(counts, zeros, hidden->total);
}

static bool is_member(const struct thread *thread, int family)
{
	return thread && thread->followed >> family & 1;
}

static void add_member(const struct thread *member, uint64_t *sum, enum escape *escape)
{
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	thread_visible_counts(member, now);
	counts_add_change(sum, now, member->at_birth);
	if (!*escape)
		*escape = member->losses || member->hidden.handlers_abandoned ? ESCAPE_LEFT_REGION
									      : member->escape;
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
	for (int i = 0; i < MOST_FAMILIES; i++)
		if (is_member(thread, i))
			add_member(thread, legacies[i].counts, &legacies[i].escape);
	thread->followed = 0;
}

enum escape family_add(int family, uint64_t *sum)
{
	enum escape escape = legacies[family].escape;

	counts_add_change(sum, legacies[family].counts, zeros);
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
