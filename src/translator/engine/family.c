#include "translator/engine/family.h"

#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/stacks.h"
#include "translator/engine/text.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <time.h>

#define MOST_NAPS 200 /* in the wait for one handler */
#define NAP_NS 100000

static struct family {
	size_t members;
	/* Of those that have ended. */
	enum escape escape;
	uint64_t counts[TRANSLATOR_EVENT_COUNT];
} families[MOST_FAMILIES];

void thread_visible_counts(const struct thread *thread, uint64_t *counts)
{
	const struct hidden_work *hidden = &thread->run.hidden;

	if (is_hiding(hidden))
		bytes_copy(counts, hidden->since, sizeof(hidden->since));
	else
		counters_total(&thread->counters, counts);
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		counts[event] -= hidden->total[event];
}

static bool is_member(const struct thread *thread, int family)
{
	return thread && thread->region.followed >> family & 1;
}

/* In a run, the state of a thread that has ended natively may have passed to another. */
static struct thread *member_on(const struct stack *stack, int family)
{
	return is_member(stack->thread, family) && stack->thread->stack == stack ? stack->thread
										 : NULL;
}

void family_watch(struct thread *member)
{
	const int *word = NULL;

	if (sys(SYS_prctl, PR_GET_TID_ADDRESS, &word) == 0 && word && *word == member->stack->tid)
		member->region.tid_word = word;
}

/*
 * A handler that jumps or unwinds leaves its thread native, and the engine does not see it end. A
 * join returns before the task is gone, but after the word has changed. Its memory may have been
 * freed by then, so the kernel makes the comparison.
 */
bool thread_has_ended(const struct thread *member)
{
	const struct stack *stack = member->stack;
	const int *word = LOAD(member->region.tid_word);
	int tid = engine.regions ? LOAD(stack->tid) : 0;

	if (!word)
		return tid && task_is_gone(stack->pid, tid);
	return sys_failed(sys(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, tid));
}

static bool is_lost(const struct thread *member)
{
	return member->losses || member->native || member->run.hidden.handlers_abandoned ||
	       thread_has_ended(member);
}

static void add_member(const struct thread *member, uint64_t *sum, enum escape *escape)
{
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	if (!*escape)
		*escape = member->escape;
	if (!*escape && is_lost(member))
		*escape = ESCAPE_LEFT_REGION;
	thread_visible_counts(member, now);
	counts_add_change(sum, now, member->region.at_birth);
}

void family_join(struct thread *child, const struct thread *parent, uint64_t flags)
{
	if (flags & CLONE_THREAD && flags & CLONE_SETTLS)
		child->region.followed = parent->region.following | parent->region.followed;
	if (child->region.followed)
		counters_total(&child->counters, child->region.at_birth);
	for (uint64_t rest = child->region.followed; rest; rest &= rest - 1)
		families[__builtin_ctzll(rest)].members++;
}

void family_leave(struct thread *thread)
{
	thread->run.hidden.handlers_abandoned += thread->run.hidden.frame != NULL;
	for (; thread->region.followed; thread->region.followed &= thread->region.followed - 1) {
		struct family *family = &families[__builtin_ctzll(thread->region.followed)];

		add_member(thread, family->counts, &family->escape);
		family->members--;
	}
}

static bool is_in_handler(const struct thread *member)
{
	return member && (LOAD(member->region.native_handlers) || LOAD(member->run.hidden.frame));
}

/* A handler that has jumped out looks like one that is still running, so each is given some time.
 */
static void await_handlers(int family)
{
	for (const struct stack *stack = all_stacks; stack; stack = stack->next) {
		for (int naps = 0;
		     !families[family].escape && is_in_handler(member_on(stack, family)); naps++) {
			if (naps == MOST_NAPS)
				families[family].escape = ESCAPE_LEFT_REGION;
			lock_release(&engine.lock);
			sys(SYS_nanosleep, &(struct timespec){ .tv_nsec = NAP_NS }, NULL);
			lock_take(&engine.lock);
		}
	}
}

enum escape family_add(int family, uint64_t *sum)
{
	if (family_has_members(family))
		await_handlers(family);
	enum escape escape = families[family].escape;
	size_t missing = families[family].members;

	counts_add(sum, families[family].counts);
	for (const struct stack *stack = all_stacks; stack && missing; stack = stack->next) {
		if (member_on(stack, family)) {
			add_member(stack->thread, sum, &escape);
			missing--;
		}
	}
	return !escape && missing ? ESCAPE_LEFT_REGION : escape;
}

bool family_has_members(int family)
{
	return families[family].members;
}

bool family_has_stragglers(void)
{
	for (const struct stack *stack = all_stacks; stack; stack = stack->next) {
		const struct thread *thread = stack->thread;

		if (thread && LOAD(thread->recalled) && LOAD(thread->epoch) &&
		    !thread->region.native_handlers)
			return true;
	}
	return false;
}

bool families_have_members(void)
{
	for (int family = 0; family < MOST_FAMILIES; family++)
		if (family_has_members(family))
			return true;
	return false;
}

void family_disband(int family)
{
	bool had_members = family_has_members(family);

	for (struct stack *stack = all_stacks; stack && had_members; stack = stack->next) {
		struct thread *member = member_on(stack, family);

		if (member && !(member->region.followed &= ~(1ULL << family)) && engine.regions)
			STORE(member->recalled, true);
	}
	if (had_members && family_has_stragglers())
		cache_flush();
	families[family] = (struct family){ 0 };
}
