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

uint64_t kernel_cycles(const struct finished_syscall *call, struct pages *pages,
		       uintptr_t *heap_end)
{
	if (sys_failed(call->result))
		return SYSCALL_CYCLES;
	note_new_pages(call, pages, heap_end);
	switch (call->number) {
	case SYS_clock_gettime:
	case SYS_clock_getres:
	case SYS_gettimeofday:
	case SYS_getcpu:
#ifdef SYS_time
	case SYS_time:
#endif
		return CLOCK_READ_CYCLES;
	case SYS_read:
	case SYS_readv:
	case SYS_pread64:
	case SYS_preadv:
	case SYS_write:
	case SYS_writev:
	case SYS_pwrite64:
	case SYS_pwritev:
	case SYS_sendto:
	case SYS_sendmsg:
	case SYS_recvfrom:
	case SYS_recvmsg:
	case SYS_sendfile:
	case SYS_copy_file_range:
	case SYS_getdents64:
	case SYS_getrandom:
		return SYSCALL_CYCLES + call->result / COPIED_BYTES_PER_CYCLE;
#ifdef SYS_fork
	case SYS_fork:
	case SYS_vfork:
		return PROCESS_CYCLES;
#endif
	case SYS_clone:
	case SYS_clone3:
		return call->number == SYS_clone && !(call->arguments[0] & CLONE_THREAD)
			       ? PROCESS_CYCLES
			       : THREAD_CYCLES;
	default:
		return SYSCALL_CYCLES;
	}
}
