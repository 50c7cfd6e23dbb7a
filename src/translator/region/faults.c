/*
 * The engine stands in for the program's fault handlers while any region is running, so that at
 * other times the program finds them as it set them. Looking for handlers takes system calls, so
 * it is done when a set opens, and after a region that the kernel has interrupted.
 */
#include "translator/engine/signals.h"
#include "translator/region/regions.h"

#include <sys/rseq.h>

static int lock;
static unsigned holders;
static uint64_t known; /* the fault signals that had handlers at the last look */
static uint64_t adopted;

/* glibc 2.35 and later register an area for restartable sequences. */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned int __rseq_size __attribute__((weak));

/*
 * The kernel forgets a thread's current sequence whenever it preempts or signals the thread. An
 * empty one that is still there thus shows, with no system call, that no handler has run.
 */
static const uint32_t signature[2] = { RSEQ_SIG };
static const struct rseq_cs empty_sequence = { .start_ip = (uintptr_t)signature,
					       .abort_ip = (uintptr_t)&signature[1] };

uint64_t *current_sequence(void)
{
	if (!&__rseq_size || !__rseq_size)
		return NULL;
	char *area = (char *)__builtin_thread_pointer() + __rseq_offset;

	return (uint64_t *)(area + offsetof(struct rseq, rseq_cs));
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

void faults_hold(void)
{
	volatile uint64_t *sequence = current_sequence();

	lock_take(&lock);
	holders++;
	if (known & ~adopted)
		known = adopted |= signals_adopt(process_actions, known & ~adopted);
	lock_release(&lock);
	if (sequence)
		*sequence = (uintptr_t)&empty_sequence;
}

bool faults_release(void)
{
	volatile uint64_t *sequence = current_sequence();
	uint64_t missed = 0;

	if (sequence) {
		if (*sequence != (uintptr_t)&empty_sequence)
			missed = signals_unadopted(FAULT_SIGNALS);
		*sequence = 0;
	}
	lock_take(&lock);
	known |= missed;
	if (holders && --holders == 0) {
		signals_release(process_actions, adopted);
		adopted = 0;
	}
	lock_release(&lock);
	return !missed;
}

void faults_after_fork(void)
{
	signals_release(process_actions, adopted);
	lock = 0;
	holders = 0;
	adopted = 0;
}
