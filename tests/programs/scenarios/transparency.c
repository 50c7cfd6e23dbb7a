/* What a program may do to its own process. facts.c covers what it may see there. */
#include <execinfo.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "filter.h"
#include "scenario.h"

static void use_new_code_threads_and_children(void)
{
	char text[32];

	snprintf(text, sizeof(text), "%a", strtod("1.5", NULL));
	CHECK(strcmp(text, "0x1.8p+0") == 0);
	join_thread(start_thread(work_in_thread, NULL));
	CHECK_EQUAL(wait_for(start_child(work)), 0);
	work();
}

#define BUSY_SCENARIO(name) SCENARIO(name, .own = 1, .threads = 1, .elsewhere = 1)

BUSY_SCENARIO(descriptors_can_all_be_closed)
{
	closefrom(2);
	close(0);
	use_new_code_threads_and_children();
	CHECK_EQUAL(dup(1), 0);
	CHECK_EQUAL(dup(1), 2);
	CHECK_EQUAL(dup(1), 3);
}

BUSY_SCENARIO(descriptors_can_all_be_used)
{
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 32, 32 }) == 0);
	while (dup(1) >= 0)
		;
	use_new_code_threads_and_children();
}

BUSY_SCENARIO(file_size_can_be_limited)
{
	CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 4096, 4096 }) == 0);
	use_new_code_threads_and_children();
}

BUSY_SCENARIO(root_directory_can_change)
{
	SKIP_UNLESS(chroot(".") == 0);
	use_new_code_threads_and_children();
}

BUSY_SCENARIO(process_can_be_made_undumpable)
{
	CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
	use_new_code_threads_and_children();
}

BUSY_SCENARIO(writable_executable_memory_can_be_forbidden)
{
	SKIP_UNLESS(forbid_writable_code());
	use_new_code_threads_and_children();
}

SCENARIO(brk_grows_and_shrinks)
{
	char *start = sbrk(0);
	size_t page = getpagesize();

	CHECK(sbrk(256 * MIB) == start && sbrk(0) == start + 256 * MIB);
	start[2 * page] = start[256 * MIB - 1] = 1;
	CHECK(brk(start) == 0 && sbrk(0) == start);
	CHECK(sbrk(MIB) == start && start[2 * page] == 0);
	CHECK_EQUAL(syscall(SYS_brk, 4096), start + MIB);
	CHECK(brk(start) == 0);
}

SCENARIO(brk_obeys_its_limit, .kind = NO_REGION)
{
	CHECK(setrlimit(RLIMIT_DATA, &(struct rlimit){ 1024 * MIB, 1024 * MIB }) == 0);
	CHECK((intptr_t)sbrk(2048 * MIB) == -1 && errno == ENOMEM);
	CHECK((intptr_t)sbrk(MIB) != -1);
}

static int descend(int depth)
{
	volatile char frame[1024];

	frame[0] = 1;
	return depth ? descend(depth - 1) + frame[0] : 0;
}

SCENARIO(stack_has_its_bounds_and_grows_to_them)
{
	pthread_attr_t attributes;
	struct rlimit limit;
	size_t size;
	void *low;

	SKIP_UNLESS(getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur == 8 * MIB);
	CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
	pthread_attr_getstack(&attributes, &low, &size);
	CHECK_RANGE(size, 7 * MIB, 8 * MIB);
	CHECK_RANGE((char *)&limit - (char *)low, 7 * MIB, size);
	CHECK_EQUAL(descend(6000), 6000);
}

SCENARIO(stack_grows_to_a_raised_limit)
{
	SKIP_UNLESS(setrlimit(RLIMIT_STACK, &(struct rlimit){ 64 * MIB, 64 * MIB }) == 0);
	CHECK_EQUAL(descend(30000), 30000);
}

__attribute__((noinline)) static void check_backtrace(void *outer_return)
{
	void *frames[8];

	CHECK_RANGE(backtrace(frames, 8), 4, 8);
	CHECK(frames[1] == __builtin_return_address(0) && frames[2] == outer_return);
}

SCENARIO(backtraces_have_native_addresses, .own = 1)
{
	check_backtrace(__builtin_return_address(0));
	work();
	__asm__ volatile(""); /* no tail call */
}

static void *check_rseq(void *unused)
{
	volatile struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
	cpu_set_t allowed, one;

	CHECK(sched_getaffinity(0, sizeof(allowed), &allowed) == 0);
	for (int cpu = 0, tried = 0; cpu < CPU_SETSIZE && tried < 2; cpu++) {
		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
		CHECK_EQUAL(sched_getcpu(), cpu);
		CHECK(!__rseq_size || area->cpu_id == (unsigned)cpu);
		tried++;
	}
	return NULL;
}

SCENARIO(rseq_is_registered_and_follows_the_cpu)
{
	printf("registered: %d\n", __rseq_size > 0);
	join_thread(start_thread(check_rseq, NULL));
	check_rseq(NULL);
}

SCENARIO(vdso_tells_the_time)
{
	struct timespec before, during, after;

	for (int i = 0; i < 1000; i++) {
		syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &before);
		clock_gettime(CLOCK_MONOTONIC, &during);
		syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &after);
		CHECK_RANGE(during.tv_sec * 1000000000 + during.tv_nsec,
			    before.tv_sec * 1000000000 + before.tv_nsec,
			    after.tv_sec * 1000000000 + after.tv_nsec);
	}
}

SCENARIO(unknown_system_calls_pass_through)
{
	CHECK(syscall(3000, 1, 2, 3) == -1 && errno == ENOSYS);
	CHECK(syscall(-1) == -1 && errno == ENOSYS);
}

/* Each of these is a call that a translator must look into. */
SCENARIO(bad_pointers_give_efault)
{
	void *closed = map(1, PROT_NONE);

	CHECK(syscall(SYS_rt_sigaction, SIGUSR1, closed, NULL, 8) == -1 && errno == EFAULT);
	CHECK(syscall(SYS_rt_sigaction, SIGUSR1, NULL, closed, 8) == -1 && errno == EFAULT);
	CHECK(syscall(SYS_rt_sigaction, 1000, NULL, NULL, 8) == -1 && errno == EINVAL);
	CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, closed, NULL, 8) == -1 && errno == EFAULT);
	CHECK(syscall(SYS_rt_sigsuspend, closed, 8) == -1 && errno == EFAULT);
	CHECK(syscall(SYS_sigaltstack, closed, NULL) == -1 && errno == EFAULT);
	CHECK(syscall(SYS_openat, AT_FDCWD, closed, O_RDONLY) == -1 && errno == EFAULT);
	CHECK(readlink("/proc/self/exe", closed, 100) == -1 && errno == EFAULT);
	CHECK(readlink(closed, (char[8]){ 0 }, 8) == -1 && errno == EFAULT);
}

static volatile int trapped;

static void note_trap(int signal, siginfo_t *info, void *context)
{
	trapped = info->si_syscall;
	CHECK((intptr_t)info->si_call_addr == (intptr_t)CONTEXT_PC(context));
}

SCENARIO(seccomp_can_trap_a_system_call, .own = 1, .leaves = true)
{
	handle(SIGSYS, note_trap, 0);
	SKIP_UNLESS(filter_one_call(SYS_getppid, SECCOMP_RET_TRAP, SECCOMP_RET_ALLOW));
	getppid();
	CHECK_EQUAL(trapped, SYS_getppid);
	work();
}
