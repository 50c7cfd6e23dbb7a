/* Programs that restrict themselves. tests/translator/test_refusals.py refuses every call in turn.
 */
#include "filter.h"
#include "scenario.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

static void filter_all_threads(int number, unsigned action)
{
	struct sock_filter code[] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
				      BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 1),
				      BPF_STMT(BPF_RET, action),
				      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) };

	SKIP_UNLESS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
		    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
			    &(struct sock_fprog){ 4, code }) == 0);
}

SCENARIO(strict_mode_goes_on_natively, .kind = NO_REGION, .own = 1, .escapes = "scenarios")
{
	work();
	SKIP_UNLESS(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
	work();
	syscall(SYS_exit, 0);
}

SCENARIO(filter_that_looks_at_addresses_goes_on_natively, .kind = NO_REGION, .own = 1,
	 .escapes = "scenarios")
{
	struct sock_filter code[] = { BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
					       offsetof(struct seccomp_data, instruction_pointer)),
				      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW) };

	work();
	SKIP_UNLESS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
		    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 2, code }) ==
			    0);
	work();
}

SCENARIO(probes_for_seccomp_change_nothing, .own = 1)
{
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0);
	CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL) < 0);
	work();
}

static pthread_barrier_t filtered;
static volatile int traps;

static void count_trap(int signal, siginfo_t *info, void *context)
{
	CHECK_EQUAL(info->si_syscall, SYS_mprotect);
	CHECK_EQUAL(info->si_call_addr, CONTEXT_PC(context));
	traps++;
}

static void *protect_once_filtered(void *page)
{
	pthread_barrier_wait(&filtered);
	(void)mprotect(page, 1, PROT_READ);
	return work_in_thread(NULL);
}

/* The engine makes this call on the program's behalf, where a trap would have the wrong context. */
SCENARIO(filter_for_all_threads_traps_in_another, .kind = NO_REGION, .threads = 1)
{
	handle(SIGSYS, count_trap, 0);
	pthread_barrier_init(&filtered, NULL, 2);
	pthread_t thread = start_thread(protect_once_filtered, map(1, PROT_NONE));

	filter_all_threads(SYS_mprotect, SECCOMP_RET_TRAP);
	pthread_barrier_wait(&filtered);
	join_thread(thread);
	CHECK_EQUAL(traps, 1);
}

static void *work_once_filtered(void *unused)
{
	pthread_barrier_wait(&filtered);
	return work_in_thread(NULL);
}

SCENARIO(filter_for_all_threads_sends_all_native, .kind = NO_REGION, .own = 1,
	 .escapes = "scenarios")
{
	pthread_barrier_init(&filtered, NULL, 2);
	pthread_t thread = start_thread(work_once_filtered, NULL);

	work();
	filter_all_threads(SYS_gettid, SECCOMP_RET_KILL_PROCESS);
	pthread_barrier_wait(&filtered);
	join_thread(thread);
}

static void *refuse_protection(void *page)
{
	SKIP_UNLESS(filter_one_call(SYS_mprotect, SECCOMP_RET_ERRNO | EDOM, SECCOMP_RET_ALLOW));
	CHECK(mprotect(page, 1, PROT_READ) < 0 && errno == EDOM);
	return NULL;
}

SCENARIO(filter_of_one_thread_spares_the_others, .kind = NO_REGION, .own = 1)
{
	void *page = map(1, PROT_NONE);

	join_thread(start_thread(refuse_protection, page));
	CHECK_EQUAL(mprotect(page, 1, PROT_READ), 0);
	work();
}

/* The program may be run but none of the launcher's libraries read, and a static one needs none. */
SCENARIO(exec_under_landlock_runs_natively, .kind = NO_REGION, .own = 1, .escapes = "workload")
{
	const struct landlock_ruleset_attr handled = { .handled_access_fs =
							       LANDLOCK_ACCESS_FS_READ_FILE };
	long rules = syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);
	const struct landlock_path_beneath_attr build = { LANDLOCK_ACCESS_FS_READ_FILE,
							  open(sibling(".."), O_PATH) };

	SKIP_UNLESS(rules >= 0);
	CHECK_EQUAL(syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &build, 0),
		    0);
	CHECK_EQUAL(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
	CHECK_EQUAL(syscall(SYS_landlock_restrict_self, rules, 0), 0);
	work();
	const char *program = sibling("workload");

	CHECK(execl(program, program, "last", NULL) == 0);
}

SCENARIO(exec_of_own_link_that_is_not_followed_runs_the_program, .kind = NO_REGION, .own = 1,
	 .escapes = "exe")
{
	work();
	SKIP_UNLESS(filter_one_call(SYS_shmat, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW));
	CHECK(execl("/proc/self/exe", program_path, "one_unit", NULL) == 0);
}

/* Its heap shrinks and grows after that, which must be the same heap as before. */
SCENARIO(heap_works_after_going_native, .kind = NO_REGION, .own = 1, .escapes = "scenarios")
{
	char *start = sbrk(MIB);

	work();
	SKIP_UNLESS(filter_one_call(SYS_gettid, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW));
	CHECK(sbrk(-MIB / 2) == start + MIB && sbrk(MIB) == start + MIB / 2);
	memset(start, 1, MIB + MIB / 2);
}
