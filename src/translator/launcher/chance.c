/* Clocks and random bytes, which can make two runs of one program differ. */
#include "translator/engine/syscalls.h"
#include "translator/launcher/process.h"

#include <sys/random.h>
#include <sys/stat.h>

#define DEV_RANDOM 0x108
#define DEV_URANDOM 0x109
#define LIBC_SPAN (4 << 20) /* from its code to the end of its data */

/* SplitMix64. Each thread has its own sequence, so that scheduling cannot reorder the bytes. */
uint64_t chance_next(struct thread *thread)
{
	uint64_t value = thread->random += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

void chance_fill(struct thread *thread, void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = chance_next(thread);
}

static bool is_random_device(int fd)
{
	struct stat status;

	return sys(SYS_fstat, fd, &status) == 0 && S_ISCHR(status.st_mode) &&
	       (status.st_rdev == DEV_RANDOM || status.st_rdev == DEV_URANDOM);
}

/*
 * glibc's malloc draws one word, once, into its own data. It only marks free chunks with it, so it
 * is no cause of variation, and naming it would hide the programs that do have one.
 */
static bool is_malloc_key(const struct context *context)
{
	static bool drawn;

	return context_syscall(context) == SYS_getrandom &&
	       context_argument(context, 0) - context->pc < LIBC_SPAN &&
	       context_argument(context, 1) == sizeof(uintptr_t) &&
	       (unsigned)context_argument(context, 2) == GRND_NONBLOCK &&
	       !__atomic_exchange_n(&drawn, true, __ATOMIC_RELAXED);
}

/* The real call is made first, to check the buffer. */
static enum syscall_outcome draw(struct thread *thread, int buffer_argument)
{
	if (!process.ledger->request.seeded) {
		if (!is_malloc_key(&thread->context))
			note_variation(TRANSLATOR_SAW_RANDOMNESS);
		return SYSCALL_UNHANDLED;
	}
	long size = syscall_make(&thread->context);

	if (size > 0)
		chance_fill(thread, (void *)context_argument(&thread->context, buffer_argument),
			    size);
	return syscall_done(thread, size);
}

enum syscall_outcome syscall_chance(struct thread *thread)
{
	const struct translator_request *request = &process.ledger->request;

	switch (context_syscall(&thread->context)) {
	case SYS_getrandom:
		return draw(thread, 0);
	case SYS_read:
		if ((request->seeded || request->stable) &&
		    is_random_device((int)context_argument(&thread->context, 0)))
			return draw(thread, 1);
		return SYSCALL_UNHANDLED;
	case SYS_rseq:
		/* Some kernels and containers refuse it, so a stable run does too. */
		return request->stable ? syscall_done(thread, -ENOSYS) : SYSCALL_UNHANDLED;
#ifdef SYS_time
	case SYS_time:
#endif
	case SYS_clock_gettime:
	case SYS_gettimeofday:
	case SYS_getrusage:
	case SYS_times:
		note_variation(TRANSLATOR_SAW_CLOCKS);
		return SYSCALL_UNHANDLED;
	default:
		return SYSCALL_UNHANDLED;
	}
}
