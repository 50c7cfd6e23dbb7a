/*
 * refuse always NUMBER ACTION COMMAND...   give every system call NUMBER the seccomp ACTION
 * refuse flag NUMBER BITS COMMAND...       fail it with EINVAL if its fourth argument has any BITS
 * refuse gs NUMBER 0 COMMAND...            likewise for ARCH_SET_GS and ARCH_GET_GS, as gVisor does
 * refuse once INDEX ERRNO COMMAND...       fail the launcher's call number INDEX, counting from 1
 *
 * The last counts the calls that can fail for want of memory, descriptors or a working disk, and
 * prints "failed NUMBER" to standard error when it comes to that one.
 */
#include "check.h"
#include "scenarios/filter.h"
#include "workload.h"

#include <linux/filter.h>
#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define WATCH(name) \
	BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_USER_NOTIF)

static struct sock_filter watched[] = {
	BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
	WATCH(mmap),
	WATCH(mprotect),
	WATCH(mremap),
	WATCH(munmap),
	WATCH(madvise),

	WATCH(munlock),
	WATCH(shmat),
	WATCH(shmctl),
	WATCH(openat),
	WATCH(read),
	WATCH(pread64),
	WATCH(readlinkat),
	WATCH(newfstatat),
	WATCH(faccessat),
	WATCH(memfd_create),
	WATCH(ftruncate),
	WATCH(execve),
	BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
};

static pthread_barrier_t listening;
static int listener;
static long countdown, error;

static bool is_launcher(int tid)
{
	char link[64], path[4096] = "";

	sprintf(link, "/proc/%d/exe", tid);
	return readlink(link, path, sizeof(path) - 1) > 0 && strstr(path, "/launcher");
}

/* Neither the workload's calls nor those of the launcher's dynamic linker, which come first. */
static bool is_translators(const struct seccomp_notif *notice)
{
	static bool started;
	const struct seccomp_data *call = &notice->data;

	if (!is_launcher((int)notice->pid))
		return false;
	started |= call->nr == SYS_shmat;
	if (call->nr == SYS_execve) {
		started = false;
		/* The workload passes on its environment from the stack, and the engine a copy. */
		return call->args[2] - call->args[1] < 64;
	}
	return started && !(call->nr == SYS_mmap && (int)call->args[4] == WORKLOAD_FD) &&
	       !(call->nr == SYS_mprotect && call->args[2] == PROT_READ);
}

__attribute__((noreturn)) static void *answer(void *unused)
{
	pthread_barrier_wait(&listening);
	for (;;) {
		struct seccomp_notif notice = { 0 };

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice))
			continue;
		struct seccomp_notif_resp reply = { notice.id,
						    .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };

		if (is_translators(&notice) && --countdown == 0) {
			reply = (struct seccomp_notif_resp){ notice.id, .error = (int)-error };
			dprintf(STDERR_FILENO, "failed %d\n", notice.data.nr);
		}
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
	}
}

/* The thread that answers starts first, so it has no filter. */
static int fail_once(char **command)
{
	struct sock_fprog program = { sizeof(watched) / sizeof(*watched), watched };
	pthread_t thread;
	int status;

	pthread_barrier_init(&listening, NULL, 2);
	CHECK_EQUAL(pthread_create(&thread, NULL, answer, NULL), 0);
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	listener = (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
				SECCOMP_FILTER_FLAG_NEW_LISTENER, &program);
	if (listener < 0)
		return 77;
	pthread_barrier_wait(&listening);
	if (fork() == 0)
		_exit(execv(command[0], command));
	CHECK(wait(&status) > 0);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static bool refuse_by_argument(int number, int index, unsigned test, unsigned value)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, number, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * index),
		BPF_JUMP(BPF_JMP | test, value, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EINVAL),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 6, code }) == 0;
}

static bool restrict_self(const char *how, int number, unsigned value)
{
	if (strcmp(how, "gs") == 0)
		return refuse_by_argument(number, 0, BPF_JEQ, 0x1001) &&
		       refuse_by_argument(number, 0, BPF_JEQ, 0x1004);
	if (strcmp(how, "flag") == 0)
		return refuse_by_argument(number, 3, BPF_JSET, value);
	return filter_one_call(number, value, SECCOMP_RET_ALLOW);
}

int main(int argc, char **argv)
{
	CHECK(argc > 4);
	if (strcmp(argv[1], "once") == 0) {
		countdown = atol(argv[2]);
		error = atol(argv[3]);
		return fail_once(argv + 4);
	}
	if (!restrict_self(argv[1], atoi(argv[2]), strtoul(argv[3], NULL, 0)))
		return 77;
	return execv(argv[4], argv + 4);
}
