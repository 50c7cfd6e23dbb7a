#include "filter.h"

#include <errno.h>
#include <linux/filter.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define IF_EQUAL(value, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ, value, then, otherwise)
#define IF_ANY(bits, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JSET, bits, then, otherwise)
#define RETURN(action) BPF_STMT(BPF_RET, action)
#define INSTALL(code) install(&(struct sock_fprog){ sizeof(code) / sizeof(*(code)), code })

static bool install(const struct sock_fprog *program)
{
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program) == 0;
}

bool filter_one_call(int number, unsigned action, unsigned otherwise)
{
	struct sock_filter code[] = { LOAD(nr), IF_EQUAL(number, 0, 1), RETURN(action),
				      RETURN(otherwise) };

	return INSTALL(code);
}

/* Refuse PROT_EXEC to mprotect, and to an mmap that is writable or has any of @flags. */
static bool forbid_code(unsigned flags)
{
	struct sock_filter code[] = {
		LOAD(nr),
		IF_EQUAL(SYS_mprotect, 0, 2),
		LOAD(args[2]),
		IF_ANY(PROT_EXEC, 6, 7),
		IF_EQUAL(SYS_mmap, 0, 6),
		LOAD(args[2]),
		IF_ANY(PROT_EXEC, 0, 4),
		IF_ANY(PROT_WRITE, 2, 0),
		LOAD(args[3]),
		IF_ANY(flags, 0, 1),
		RETURN(SECCOMP_RET_ERRNO | EPERM),
		RETURN(SECCOMP_RET_ALLOW),
	};

	return INSTALL(code);
}

bool forbid_writable_code(void)
{
	return forbid_code(0);
}

bool forbid_generated_code(void)
{
	return forbid_code(MAP_SHARED | MAP_ANONYMOUS);
}
