/*
 * The engine stands in for the program's fault handlers while any region is running, so that at
 * other times the program finds them as it set them. Looking for handlers takes system calls, so
 * it is done when a set opens, and after a region that the kernel has interrupted.
 *
 * While a region has taken in threads, it stands in for all other handlers too. They still run
 * natively, but the engine learns of one that never returns.
 */
#include "base/rseq.h"
#include "translator/engine/rseq.h"
#include "translator/engine/signals.h"
#include "translator/region/regions.h"

static int lock;
static unsigned holders;
static uint64_t known; /* the fault signals that had handlers at the last look */
static uint64_t adopted;

uint64_t *current_sequence(void)
{
	char *area = (char *)glibc_rseq_area();

	return area ? (uint64_t *)(area + offsetof(struct rseq, rseq_cs)) : NULL;
}

void faults_look(void)
{
	uint64_t found = signals_unadopted(FAULT_SIGNALS);

	lock_take(&lock);
	known = found | adopted;
	if (holders)
		adopted |= signals_adopt(process_actions, found);
	lock_release(&lock);
}

/* The engine has seen the call, and stands in for the new handler itself. */
void faults_note_installed(int number)
{
	if (number > 0 && number < SIGNAL_COUNT && SIGNAL_BIT(number) & FAULT_SIGNALS) {
		__atomic_fetch_or(&known, SIGNAL_BIT(number), __ATOMIC_RELAXED);
		__atomic_fetch_or(&adopted, SIGNAL_BIT(number), __ATOMIC_RELAXED);
	}
}

/*
 * The kernel forgets a thread's current sequence whenever it preempts or signals the thread. An
 * empty one that is still there thus shows, with no system call, that no handler has run.
 */
void faults_hold(void)
{
	volatile uint64_t *sequence = current_sequence();

	lock_take(&lock);
	holders++;
	if (known & ~adopted)
		known = adopted |= signals_adopt(process_actions, known & ~adopted);
	lock_release(&lock);
	if (sequence)
		*sequence = (uintptr_t)&rseq_empty;
}

static void drop_holder(void)
{
	if (holders && --holders == 0) {
		signals_release(process_actions, adopted);
		adopted = 0;
	}
}

void faults_drop(void)
{
	lock_take(&lock);
	drop_holder();
	lock_release(&lock);
}

void faults_hold_for_members(bool wanted)
{
	if (wanted == engine.all_handlers)
		return;
	lock_take(&lock);
	engine.all_handlers = wanted;
	uint64_t others = signals_adopt(process_actions, ~(uint64_t)FAULT_SIGNALS);

	if (wanted) {
		holders++;
		known = adopted |= signals_adopt(process_actions, FAULT_SIGNALS);
	} else {
		signals_release(process_actions, others);
		drop_holder();
	}
	lock_release(&lock);
}

bool faults_release(void)
{
	volatile uint64_t *sequence = current_sequence();
	uint64_t missed = 0;

	if (sequence) {
		if (*sequence != (uintptr_t)&rseq_empty)
			missed = signals_unadopted(FAULT_SIGNALS);
		*sequence = 0;
	}
	lock_take(&lock);
	known |= missed;
	drop_holder();
	lock_release(&lock);
	return !missed;
}

void faults_after_fork(void)
{
	lock = 0;
	faults_hold_for_members(false);
	signals_release(process_actions, adopted);
	holders = 0;
	adopted = 0;
}
