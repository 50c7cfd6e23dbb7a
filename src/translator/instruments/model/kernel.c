#include "translator/instruments/model/kernel.h"

#include <linux/sched.h>

static void note_new_pages(const struct finished_syscall *call, struct pages *pages,
			   uintptr_t *heap_end)
{
	const uint64_t *arguments = call->arguments;
	uintptr_t result = call->result;

	if (call->number == SYS_mmap && arguments[2] != PROT_NONE) {
		pages_renew(pages, result, arguments[1]);
	} else if (call->number == SYS_madvise && arguments[2] == MADV_DONTNEED) {
		pages_renew(pages, arguments[0], arguments[1]);
	} else if (call->number == SYS_mremap && arguments[2] > arguments[1]) {
		pages_renew(pages, result + arguments[1], arguments[2] - arguments[1]);
	} else if (call->number == SYS_brk) {
		if (*heap_end && result > *heap_end)
			pages_renew(pages, *heap_end, result - *heap_end);
		*heap_end = result;
	}
}

static bool moves_bytes(long number)
{
	switch (number) {
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_preadv2:
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_pwritev2:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_sendfile:
	case SYS_copy_file_range:
	case SYS_getdents64:
	case SYS_getrandom:
		return true;
	default:
		return false;
	}
}

static uint64_t fixed_cycles(const struct finished_syscall *call)
{
	switch (call->number) {
	case SYS_clock_gettime:
	case SYS_clock_getres:
	case SYS_gettimeofday:
	case SYS_getcpu:
#ifdef SYS_time
	case SYS_time:
#endif
		return CLOCK_READ_CYCLES;
#ifdef SYS_open
	case SYS_open:
	case SYS_stat:
	case SYS_lstat:
	case SYS_access:
	case SYS_readlink:
	case SYS_unlink:
	case SYS_mkdir:
	case SYS_rename:
#endif
	case SYS_openat:
	case SYS_statx:
	case SYS_faccessat:
	case SYS_readlinkat:
	case SYS_unlinkat:
	case SYS_mkdirat:
	case SYS_renameat2:
		return PATH_CYCLES;
	case SYS_mmap:
	case SYS_munmap:
	case SYS_mremap:
	case SYS_mprotect:
		return MAPPING_CYCLES;
#ifdef SYS_fork
	case SYS_fork:
	case SYS_vfork:
		return PROCESS_CYCLES;
#endif
	case SYS_clone:
		return call->arguments[0] & CLONE_THREAD ? THREAD_CYCLES : PROCESS_CYCLES;
	case SYS_clone3:
		/* The C library tries this first, and falls back on clone. */
		return sys_failed(call->result) ? SYSCALL_CYCLES : THREAD_CYCLES;
	default:
		return SYSCALL_CYCLES;
	}
}

uint64_t kernel_cycles(const struct finished_syscall *call, struct pages *pages,
		       uintptr_t *heap_end)
{
	if (sys_failed(call->result))
		return fixed_cycles(call);
	note_new_pages(call, pages, heap_end);
	return moves_bytes(call->number)
		       ? TRANSFER_CYCLES + (uint64_t)call->result / COPIED_BYTES_PER_CYCLE
		       : fixed_cycles(call);
}
