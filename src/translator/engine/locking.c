/*
 * The program's mlockall(). The kernel would lock the engine's memory too, and count it against the
 * limit, so the program's mappings are locked one by one.
 */
#include "translator/engine/maps.h"
#include "translator/engine/syscalls.h"

struct locking {
	unsigned flags; /* of mlock2() */
	long result;
};

static bool lock_area(const struct area *area, const char *path, void *context)
{
	struct locking *locking = context;

	/* The vsyscall page is listed, but is the kernel's. */
	for (uintptr_t start = area->start, end; (intptr_t)start >= 0 && start < area->end;
	     start = end) {
		bool ours;

		end = smaller(memory_owner_end(start, &ours), area->end);
		long result = ours ? 0 : sys(SYS_mlock2, start, end - start, locking->flags);

		/* As for mlockall(), it is no error that a page cannot be filled or has gone. */
		if (result && locking->flags &&
		    (result != -ENOMEM || user_readable((void *)start, 1)))
			locking->result = result;
	}
	return !locking->result;
}

/* Nothing is filled until everything is known to fit. */
static long lock_current(bool fill)
{
	struct locking locking = { .flags = MLOCK_ONFAULT };

	if (!maps_visit(lock_area, &locking))
		return -ENOSYS;
	if (locking.result) {
		sys(SYS_munlockall);
		return locking.result;
	}
	if (fill)
		maps_visit(lock_area, &(struct locking){ 0 });
	return 0;
}

enum syscall_outcome syscall_mlockall(struct thread *thread)
{
	int flags = (int)context_argument(&thread->context, 0);

	memory_may_be_locked = true;
	if (!(flags & MCL_CURRENT) || flags & ~(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
		return SYSCALL_UNHANDLED;
	/* An inherited filter that refuses the call must still have its say. */
	if (sys_unchecked(SYS_mlockall, 0) != -EINVAL)
		return SYSCALL_UNHANDLED;
	lock_take(&engine.lock);
	/* Without MCL_FUTURE, the call also cancels an earlier one's. */
	long result = flags & MCL_FUTURE ? 0 : sys(SYS_munlockall);

	if (result == 0)
		result = lock_current(!(flags & MCL_ONFAULT));
	if (result == 0 && flags & MCL_FUTURE)
		result = sys(SYS_mlockall, flags & ~MCL_CURRENT);
	lock_release(&engine.lock);
	/* Where one of these calls is refused, the kernel is left to answer the program's own. */
	return result && result != -ENOMEM ? SYSCALL_UNHANDLED : syscall_done(thread, result);
}
