#include "translator/engine/sys.h"

#include "translator/engine/filter.h"

#include <linux/futex.h>
#include <sys/resource.h>

size_t page_size = SMALLEST_PAGE;

long sys_if_allowed(long a, long b, long c, long d, long e, long f, long number)
{
	if (LOAD(all_filters) &&
	    !filters_all_allow(&(struct seccomp_data){ (int)number, .args = { a, b, c, d, e, f } }))
		return -EPERM;
	return isa_raw_syscall(a, b, c, d, e, f, number);
}

bool sys_could(int number)
{
	return filters_all_allow(&(struct seccomp_data){ .nr = number });
}

long memory_file(const char *name, unsigned flags, size_t size)
{
	struct rlimit limit;

	if (!sys_could(SYS_close) || sys(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) ||
	    limit.rlim_cur < size)
		return -EPERM;
	return sys(SYS_memfd_create, name, flags);
}

/* The kernel reads the new mask before it finds that the operation is invalid. */
static bool page_readable(uintptr_t address)
{
	return address >= SMALLEST_PAGE &&
	       sys(SYS_rt_sigprocmask, -1, align_down(address, 8), NULL, 8) != -EFAULT;
}

bool user_readable(const void *memory, size_t size)
{
	uintptr_t start = (uintptr_t)memory;

	for (uintptr_t at = align_down(start, SMALLEST_PAGE); at < start + size;
	     at += SMALLEST_PAGE)
		if (!page_readable(at))
			return false;
	return start + size >= start;
}

bool user_string_readable(const char *text, size_t limit)
{
	for (size_t i = 0; i < limit; i++) {
		uintptr_t at = (uintptr_t)text + i;

		if ((i == 0 || at % SMALLEST_PAGE == 0) && !page_readable(at))
			return false;
		if (!text[i])
			return true;
	}
	return false;
}

bool task_is_gone(int pid, int tid)
{
	return sys(SYS_tgkill, pid, tid, 0) == -ESRCH;
}

enum {
	FREE,
	HELD,
	WANTED
};

void lock_take(int *lock)
{
	/* Most holders translate one trace, which is quicker than a sleep. */
	for (int spins = 0; spins < 2000; spins++)
		if (LOAD(*lock) == FREE && SWAP_IF(*lock, FREE, HELD))
			return;
	while (__atomic_exchange_n(lock, WANTED, __ATOMIC_ACQUIRE) != FREE)
		if (sys(SYS_futex, lock, FUTEX_WAIT_PRIVATE, WANTED, NULL) == -EPERM)
			sys(SYS_sched_yield);
}

void lock_release(int *lock)
{
	if (__atomic_exchange_n(lock, FREE, __ATOMIC_RELEASE) == WANTED)
		sys(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}
