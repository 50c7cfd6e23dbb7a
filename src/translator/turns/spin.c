/* Spinning. A thread that only waits for another, without blocking, gives way at once. */
#include "translator/turns/turn.h"

/* A pause takes as long as this many instructions, so that a short sleep outlasts few of them. */
#define PAUSE_WORK 4000
/* After this many spins in vain, each task gets one more in its turn. */
#define EMPTY_SPINS_PER_EXTRA 16
/*
 * Branches between looks at a running thread, which double within a turn. A loop of up to 7
 * branches is at the same place at each look, and later one of up to 16.
 */
#define FIRST_INTERVAL 420
#define LAST_INTERVAL (FIRST_INTERVAL * 32)
#define MOST_LOOKS_ALIKE 12
#define STACK_WORDS 64
#define DELAY_LOOP 3 /* instructions: a pause, a step of its counter and a branch */

void spin_begin_turn(struct thread *thread)
{
	thread->run.task->spin.spins = 0;
	thread->run.countdown = thread->run.task->spin.interval = FIRST_INTERVAL;
}

static unsigned count_changes(const struct context *now, const struct context *before)
{
	unsigned changes = now->pc == before->pc ? 0 : 2;

	for (size_t i = 0; i < ARRAY_SIZE(now->registers); i++)
		changes += now->registers[i] != before->registers[i];
	return changes;
}

/*
 * An inner loop can have the same registers each time round, while its callers keep their progress
 * on the stack. Reading that takes a system call, so it is done only when the registers are alike.
 */
static bool stack_has_changed(struct task *task, bool registers_alike)
{
	const uint64_t *top = (const uint64_t *)align_down(context_sp(&task->spin.seen), 8);
	uint64_t before = task->spin.stack_seen, hash = 0;

	if (registers_alike && user_readable(top, STACK_WORDS * sizeof(*top)))
		for (size_t i = 0; i < STACK_WORDS; i++)
			hash = (hash + top[i] + 1) * 0x9e3779b97f4a7c15;
	task->spin.stack_seen = hash;
	return before && hash && hash != before;
}

/*
 * Tasks that only spin, or seem to because all their state is in memory, would spend their time
 * handing the turn to each other. So their turns grow while nothing else happens.
 */
static void give_way(struct task *task)
{
	task->gave_way = true;
	if (++task->spin.spins > schedule->empty_spins / EMPTY_SPINS_PER_EXTRA)
		task->turn_left = 0;
}

/*
 * A thread that is back where it was, with the same registers, is spinning with no pause. If just
 * one keeps changing it may be counting its spins, so it keeps this turn but no more.
 */
void turns_count_out(struct thread *thread)
{
	if (!turn_enter(thread)) {
		thread->run.countdown = INT64_MAX;
		return;
	}
	struct task *task = thread->run.task;
	unsigned changes = count_changes(&thread->context, &task->spin.seen);

	task->spin.seen = thread->context;
	changes += stack_has_changed(task, !changes);
	task->turn_left -= task->spin.interval;
	task->spin.alike = changes < 2 ? task->spin.alike + 1 : 0;
	task->gave_way = false;
	schedule->empty_spins = changes ? 0 : schedule->empty_spins + 1;
	if (!changes)
		give_way(task);
	if (task->spin.alike >= MOST_LOOKS_ALIKE)
		task->allowance = 0;
	if (task->spin.interval < LAST_INTERVAL)
		task->spin.interval *= 2;
	thread->run.countdown = task->spin.interval;
	turn_charge(thread, 0);
	turn_leave(thread);
}

/*
 * A pause ends the turn, except in a loop that only counts its pauses. Otherwise a thread that had
 * found a lock taken just once would fall many turns behind the others.
 */
bool turns_pause(struct thread *thread)
{
	if (!turn_enter(thread))
		return false;
	struct task *task = thread->run.task;

	turn_account(thread);
	uint64_t length = task->counted - task->spin.paused_at;
	bool delays = length <= DELAY_LOOP && count_changes(&thread->context, &task->spin.seen);

	task->spin.seen = thread->context;
	task->spin.paused_at = task->counted;
	if (!delays) {
		schedule->empty_spins = length == task->spin.length ? schedule->empty_spins + 1 : 0;
		task->spin.length = length;
		give_way(task);
	}
	turn_charge(thread, PAUSE_WORK);
	turn_leave(thread);
	return true;
}
