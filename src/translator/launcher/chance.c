/* Clocks and random bytes, which can make two runs of one program differ. */
#include "translator/engine/syscalls.h"
#include "translator/launcher/process.h"
#include "translator/turns/turns.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/uio.h>

#ifndef GRND_INSECURE
#define GRND_INSECURE 4
#endif

#define DEV_RANDOM 0x108
#define DEV_URANDOM 0x109
#define LIBC_SIZE (4 << 20) /* from its code to the end of its data */

/* SplitMix64. Each thread has its own sequence, so that scheduling cannot reorder the bytes. */
uint64_t chance_next(struct thread *thread)
{
	uint64_t value = thread->run.random += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

void chance_fill(struct thread *thread, void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)bytes)[i] = chance_next(thread);
}

/* A disturbance changes the bytes that are fixed, as another version of the program might. */
uint64_t chance_seed(const struct translator_request *request)
{
	bool disturbed =
		STEADY_DISTURBANCE_KIND(request->disturbance) == STEADY_DISTURB_RANDOM_BYTES;

	return request->seed + (disturbed ? (uint64_t)request->disturbance << 56 : 0);
}

/*
 * glibc's malloc draws one word, once, into its own data. It only marks free chunks with it, so it
 * is no cause of variation, and naming it would hide the programs that do have one.
 */
static bool is_malloc_key(const struct context *context)
{
	static bool drawn;

	return context_syscall(context) == SYS_getrandom &&
	       context_argument(context, 0) - context->pc < LIBC_SIZE &&
	       context_argument(context, 1) == sizeof(uintptr_t) &&
	       (unsigned)context_argument(context, 2) == GRND_NONBLOCK &&
	       !__atomic_exchange_n(&drawn, true, __ATOMIC_RELAXED);
}

/* The real call is made first, to check the buffer. Old kernels know only its usual flags. */
static enum syscall_outcome get_random(struct thread *thread)
{
	const struct context *context = &thread->context;
	void *buffer = (void *)context_argument(context, 0);
	bool no_secret = (unsigned)context_argument(context, 2) == GRND_INSECURE ||
			 (unsigned)context_argument(context, 2) == (GRND_INSECURE | GRND_NONBLOCK);
	bool harmless = is_malloc_key(context) || !context_argument(context, 1);

	if (!process.ledger->request.seeded && !(no_secret && takes_turns())) {
		if (!harmless)
			ledger_note_unfixed(process.ledger, STEADY_SAW_RANDOMNESS);
		return SYSCALL_UNHANDLED;
	}
	long size = no_secret ? sys(SYS_getrandom, buffer, context_argument(context, 1), 0)
			      : syscall_make(context);

	if (size > 0)
		chance_fill(thread, buffer, size);
	if (!harmless && takes_turns())
		note_variation(STEADY_SAW_FIXED_RANDOMNESS);
	return syscall_done(thread, size);
}

static enum syscall_outcome read_random(struct thread *thread)
{
	const struct context *context = &thread->context;
	struct iovec buffer = { (void *)context_argument(context, 1),
				context_argument(context, 2) };
	long number = context_syscall(context);
	bool in_pieces = number == SYS_readv || number == SYS_preadv || number == SYS_preadv2;
	const struct iovec *piece = in_pieces ? buffer.iov_base : &buffer;

	if (!process.ledger->request.seeded) {
		ledger_note_unfixed(process.ledger, STEADY_SAW_RANDOMNESS);
		return SYSCALL_UNHANDLED;
	}
	long size = syscall_make(context);
	const struct iovec *end = piece + (in_pieces ? buffer.iov_len : 1);

	for (long left = size; left > 0 && piece < end; left -= (long)piece++->iov_len)
		chance_fill(thread, piece->iov_base, smaller(left, piece->iov_len));
	if (takes_turns())
		note_variation(STEADY_SAW_FIXED_RANDOMNESS);
	return syscall_done(thread, size);
}

static enum syscall_outcome look_at_read(struct thread *thread)
{
	const struct translator_request *request = &process.ledger->request;
	struct stat status;

	if (!(request->seeded || request->stable) ||
	    sys(SYS_fstat, context_argument(&thread->context, 0), &status))
		return SYSCALL_UNHANDLED;
	if (S_ISCHR(status.st_mode) &&
	    (status.st_rdev == DEV_RANDOM || status.st_rdev == DEV_URANDOM))
		return read_random(thread);
	turns_note_input(&status);
	return SYSCALL_UNHANDLED;
}

/* Under turns, the calls that come this far are those of a process that has left them. */
enum syscall_outcome syscall_chance(struct thread *thread)
{
	switch (context_syscall(&thread->context)) {
	case SYS_getrandom:
		return get_random(thread);
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_recvfrom:
	case SYS_recvmsg:
		return look_at_read(thread);
	case SYS_rseq:
		/* Some kernels and containers refuse it, so a stable run does too. */
		return engine.stable ? syscall_done(thread, -ENOSYS) : SYSCALL_UNHANDLED;
#ifdef SYS_time
	case SYS_time:
#endif
	case SYS_clock_gettime:
	case SYS_gettimeofday:
	case SYS_getrusage:
	case SYS_times:
		ledger_note_unfixed(process.ledger, STEADY_SAW_CLOCKS);
		return SYSCALL_UNHANDLED;
	default:
		return SYSCALL_UNHANDLED;
	}
}
