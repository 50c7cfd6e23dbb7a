#include "translator/engine/spare_stack.h"

#include <signal.h>

#define SPARE_SIZE (64 * KiB)

static bool in_place;

void spare_stack_set_up(void)
{
	static stack_t spare = { .ss_size = SPARE_SIZE };

	if (!spare.ss_sp && (spare.ss_sp = memory_allocate(SPARE_SIZE)))
		in_place = sys(SYS_sigaltstack, &spare, NULL) == 0;
}

/* A handler would be shown it, a child would inherit it, and a filter could keep it for ever. */
static bool could_notice(const struct context *context)
{
	switch (context_syscall(context)) {
	case SYS_rt_sigaction:
		return context_argument(context, 1);
#ifdef SYS_fork
	case SYS_fork:
	case SYS_vfork:
#endif
	case SYS_clone:
	case SYS_clone3:
	case SYS_sigaltstack:
	case SYS_seccomp:
	case SYS_prctl:
		return true;
	default:
		return false;
	}
}

void spare_stack_review(const struct context *context)
{
	if (!in_place || !could_notice(context))
		return;
	in_place = false;
	sys(SYS_sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}
