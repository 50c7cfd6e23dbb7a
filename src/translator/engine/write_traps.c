#include "translator/engine/write_traps.h"

#include "translator/engine/areas.h"
#include "translator/engine/engine.h"
#include "translator/engine/stacks.h"

#include <linux/prctl.h>
#include <time.h>

#define MOST_PAGES 4096	   /* each may cost two of the mappings that the kernel allows a process */
#define FEWEST_TRACES 2048 /* a program that generates fewer is not worth the faults */
#define FIRST_WAIT_MS 20
#define RELEASES_PER_DOUBLING 3
#define MOST_DOUBLINGS 8
#define TRAPPED (PROT_READ | PROT_EXEC)
#define RELEASED (PROT_READ | PROT_WRITE | PROT_EXEC)
#define FAULT_BIT SIGNAL_BIT(SIGSEGV)
#define SYSCALL_ARGUMENTS 6

struct page {
	uintptr_t address;
	uint64_t due;	   /* when it is to be trapped, or 0 */
	unsigned releases; /* which lengthen its next wait */
};

static struct trapped_pages {
	struct page table[2 * MOST_PAGES]; /* by address */
	struct page *waiting[MOST_PAGES];
	size_t count, waiting_count;
} * pages;
static uint64_t next_due = UINT64_MAX;
static bool stopped;

static uint64_t now_ms(void)
{
	struct timespec now = { 0 };

	sys(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static struct page *page_at(uintptr_t address)
{
	for (size_t i = address / page_size;; i++) {
		struct page *page = &pages->table[i % ARRAY_SIZE(pages->table)];

		if (!page->address && pages->count == MOST_PAGES)
			return NULL;
		if (!page->address) {
			page->address = address;
			pages->count++;
		}
		if (page->address == address)
			return page;
	}
}

/* No page is trapped until each thread has been to the dispatcher, where its mask is looked at. */
static bool start(void)
{
	pages = memory_allocate(sizeof(*pages));
	stopped = !pages;
	if (stopped)
		return false;
	for (struct stack *stack = all_stacks; stack; stack = stack->next)
		if (stack->thread)
			STORE(stack->thread->recalled, true);
	return true;
}

/* Faults come when the real clock says, which must not show in turns or in what instruments say. */
void traps_consider(uintptr_t pc)
{
	static size_t traces;

	if (engine.regions || engine.stable || engine.log || stopped || ++traces <= FEWEST_TRACES ||
	    (!pages && !start()))
		return;
	/* The code so far is translated again, so that its pages are considered too. */
	if (traces == FEWEST_TRACES + 1)
		areas_discard_code(areas_known(pc)->start, areas_known(pc)->end);
	struct page *page = page_at(align_down(pc, page_size));

	if (!page || page->due)
		return;
	page->due = now_ms() + (FIRST_WAIT_MS
				<< smaller(page->releases / RELEASES_PER_DOUBLING, MOST_DOUBLINGS));
	pages->waiting[pages->waiting_count++] = page;
	next_due = smaller(next_due, page->due);
}

void traps_release(uintptr_t start, uintptr_t end)
{
	for (const struct area *area; pages && (area = areas_from(start)) && area->start < end;) {
		uintptr_t address = area->start;

		start = area->end;
		if (!area->trapped)
			continue;
		sys(SYS_mprotect, address, page_size, RELEASED);
		areas_protect(address, start, RELEASED);
		page_at(address)->releases++;
	}
}

/* Whether the call follows pointers that it finds in memory, or changes how faults are handled. */
static bool concerns_every_page(const struct context *context)
{
	switch (context_syscall(context)) {
	case SYS_readv:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_recvmsg:
	case SYS_recvmmsg:
	case SYS_vmsplice:
	case SYS_process_vm_readv:
	case SYS_process_vm_writev:
		return true;
	case SYS_rt_sigaction:
		return (int)context_argument(context, 0) == SIGSEGV && context_argument(context, 1);
	default:
		return false;
	}
}

/* Return: which argument is the start of a range whose length follows it, or -1. */
static int range_argument(const struct context *context)
{
	switch (context_syscall(context)) {
	case SYS_mprotect:
	case SYS_pkey_mprotect:
	case SYS_mremap:
	case SYS_madvise:
	case SYS_getrandom:
		return 0;
	case SYS_read:
	case SYS_pread64:
	case SYS_recvfrom:
	case SYS_getdents64:
		return 1;
	default:
		return -1;
	}
}

/* The kernel does not fault, but fails. Return: the end of what it may write at an argument. */
static uintptr_t reach_of(const struct context *context, int index)
{
	size_t size = index == range_argument(context) ? context_argument(context, index + 1)
						       : SMALLEST_PAGE;

	return context_argument(context, index) + size;
}

/* A thread's context is that of its latest call, which may still be under way. */
static bool needs_page(const struct thread *thread, const struct area *area, uintptr_t address)
{
	const struct context *context = &thread->context;

	if (context_sp(context) - area->start <= area->end - area->start)
		return true;
	if (LOAD(thread->epoch))
		return LOAD(thread->recalled);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		if (context_argument(context, i) < address + page_size &&
		    reach_of(context, i) > address)
			return true;
	return concerns_every_page(context);
}

/* Return: false if it should be tried again later. */
static bool trap(uintptr_t address)
{
	const struct area *area = areas_known(address);

	if (!area || !area->executable || !area->writable || area->shared)
		return true;
	for (const struct stack *stack = all_stacks; stack; stack = stack->next)
		if (stack->thread && needs_page(stack->thread, area, address))
			return false;
	if (sys(SYS_mprotect, address, page_size, TRAPPED) == 0)
		areas_trap(address, address + page_size);
	return true;
}

static void trap_what_is_due(uint64_t now)
{
	next_due = UINT64_MAX;
	if (stopped || !signals_always_caught(SIGSEGV))
		return;
	for (size_t i = pages->waiting_count; i--;) {
		struct page *page = pages->waiting[i];

		if (page->due > now || !trap(page->address)) {
			next_due = larger(smaller(next_due, page->due), now + FIRST_WAIT_MS);
			continue;
		}
		page->due = 0;
		pages->waiting[i] = pages->waiting[--pages->waiting_count];
	}
}

bool traps_are_in_use(void)
{
	return LOAD(pages);
}

void traps_review_mask(struct thread *thread)
{
	if (LOAD(pages))
		STORE(thread->recalled, true);
}

static void block_in_earnest(struct thread *thread)
{
	if (!thread->signal.hides_blocked_fault)
		return;
	signals_block(thread);
	thread->deferred &= ~FAULT_BIT;
	thread->signal.hides_blocked_fault = false;
	traps_review_mask(thread);
}

void traps_stop(struct thread *thread)
{
	STORE(stopped, true);
	if (!LOAD(pages))
		return;
	block_in_earnest(thread);
	lock_take(&engine.lock);
	traps_release(0, UINTPTR_MAX);
	lock_release(&engine.lock);
}

/* After these, the kernel may write at any time, or a filter may keep a page from being released.
 */
static bool rules_out_traps(const struct context *context)
{
	long number = context_syscall(context);

	return number == SYS_io_setup || number == SYS_io_uring_setup || number == SYS_seccomp ||
	       (number == SYS_prctl && (int)context_argument(context, 0) == PR_SET_SECCOMP);
}

void traps_before_call(struct thread *thread)
{
	const struct context *context = &thread->context;
	long number = context_syscall(context);

	if (rules_out_traps(context))
		traps_stop(thread);
	if (!LOAD(pages))
		return;
	block_in_earnest(thread);
	if (number == SYS_rt_sigprocmask || number == SYS_rt_sigreturn)
		traps_review_mask(thread);
	uint64_t now = LOAD(next_due) == UINT64_MAX ? 0 : now_ms();

	lock_take(&engine.lock);
	if (now >= next_due)
		trap_what_is_due(now);
	if (concerns_every_page(context))
		traps_release(0, UINTPTR_MAX);
	for (int i = 0; i < SYSCALL_ARGUMENTS; i++)
		traps_release(context_argument(context, i), reach_of(context, i));
	lock_release(&engine.lock);
}

void traps_before_block(struct thread *thread)
{
	if (engine.regions || !LOAD(thread->recalled))
		return;
	if (!LOAD(stopped)) {
		signals_block(thread);
		thread->signal.hides_blocked_fault |= !(thread->deferred & FAULT_BIT);
		thread->deferred |= FAULT_BIT;
	}
	STORE(thread->recalled, false);
}

/* Another thread may have given the page back since the fault. */
bool traps_take_fault(const siginfo_t *info)
{
	uintptr_t address = (uintptr_t)info->si_addr;

	if (info->si_code != SEGV_ACCERR)
		return false;
	lock_take(&engine.lock);
	traps_release(address, address + 1);
	const struct area *area = areas_known(address);
	bool taken = area && area->executable && area->writable;

	lock_release(&engine.lock);
	return taken;
}
