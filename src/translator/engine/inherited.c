/*
 * A filter from before the run, such as a container's or a service's, cannot be read. So a child
 * process tries each of the engine's calls, and a filter is made up from what became of them.
 */
#include "translator/engine/sandbox.h"

#include <linux/prctl.h>
#include <sys/wait.h>

struct trial {
	size_t next;
	bool refused[MOST_SANDBOX_CALLS];
};

/* The arguments are unsound, so the kernel fails most of these calls too, but in other ways. */
static NORETURN void try_calls(struct trial *trial)
{
	uint64_t all = UINT64_MAX;
	struct seccomp_data call;

	sys(SYS_prctl, PR_SET_DUMPABLE, 0);
	sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(all));
	for (unsigned need; (need = sandbox_call(trial->next, &call)); trial->next++) {
		const __u64 *at = call.args;
		long result =
			call.nr == SYS_rt_sigreturn ? 0 : sys(call.nr, at[0], at[1], at[2], at[3]);

		trial->refused[trial->next] =
			!(need & (NEED_START | NEED_OPTIONAL)) &&
			(result == -EPERM || result == -ENOSYS || result == -EACCES);
	}
	for (;;)
		sys(SYS_exit_group, 0);
}

/* The child sends no signal when it ends, so the caller's own waits never see it. */
static bool is_killed_trying(struct trial *trial)
{
	long child = sys(SYS_clone, 0);
	int status = 0;

	if (child == 0)
		try_calls(trial);
	while (child > 0 && sys(SYS_wait4, child, &status, __WALL, NULL) == -EINTR)
		continue;
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
}

/* With SECCOMP_RET_TRACE the engine avoids a call, but the program's own still reach the kernel. */
static void obey(const struct trial *trial, size_t refusals)
{
	struct filter *filter = filter_create(2 * refusals + 2);
	struct seccomp_data call;

	if (!filter)
		return;
	struct sock_filter *step = filter->code;

	*step++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0);
	for (size_t i = 0; sandbox_call(i, &call); i++) {
		if (trial->refused[i]) {
			*step++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, call.nr, 0, 1);
			*step++ = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_TRACE);
		}
	}
	*step = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
	filter->outer = all_filters;
	filter_obey(filter);
}

void sandbox_learn_inherited(void)
{
	size_t refusals = 0;

	if (sys(SYS_prctl, PR_GET_SECCOMP) == 0)
		return;
	struct trial *trial =
		(struct trial *)sys(SYS_mmap, 0, sizeof(*trial), PROT_READ | PROT_WRITE,
				    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (sys_failed((long)trial))
		return;
	while (trial->next < MOST_SANDBOX_CALLS && is_killed_trying(trial))
		trial->refused[trial->next++] = true;
	for (size_t i = 0; i < MOST_SANDBOX_CALLS; i++)
		refusals += trial->refused[i];
	if (refusals)
		obey(trial, refusals);
	sys(SYS_munmap, trial, sizeof(*trial));
}
