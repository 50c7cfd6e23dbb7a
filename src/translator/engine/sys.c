#include "translator/engine/sys.h"

#include <linux/futex.h>

size_t page_size = SMALLEST_PAGE;

/*
 * Just below where programs go, which is the one range that every sanitizer leaves to them.
 * Only a hint: where the address space is smaller, the kernel chooses.
 */
static uintptr_t next_address = 0x550000000000;

void *memory_map(size_t size, int protection)
{
	uintptr_t hint = FETCH_ADD(next_address, align_up(size, page_size));
	long result = sys(SYS_mmap, hint, size, protection, RESERVATION, -1, 0);

	return sys_failed(result) ? NULL : (void *)result;
}

void *memory_allocate(size_t size)
{
	return memory_map(size, PROT_READ | PROT_WRITE);
}

void memory_free(const void *memory, size_t size)
{
	if (memory)
		sys(SYS_munmap, memory, size);
}

bool memory_map_at(uintptr_t address, size_t size, int protection, int flags, int fd)
{
	long result = sys(SYS_mmap, address, size, protection, flags | MAP_FIXED_NOREPLACE, fd, 0);

	/* Emulators and old kernels take the address as a hint. */
	if (!sys_failed(result) && (uintptr_t)result != address)
		sys(SYS_munmap, result, size);
	return (uintptr_t)result == address;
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
		sys(SYS_futex, lock, FUTEX_WAIT_PRIVATE, WANTED, NULL);
}

void lock_release(int *lock)
{
	if (__atomic_exchange_n(lock, FREE, __ATOMIC_RELEASE) == WANTED)
		sys(SYS_futex, lock, FUTEX_WAKE_PRIVATE, 1);
}
