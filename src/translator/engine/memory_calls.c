/* System calls that can replace code, or change whether it may run. */
#include "translator/engine/areas.h"
#include "translator/engine/maps.h"
#include "translator/engine/snapshot.h"
#include "translator/engine/syscalls.h"

#include <sys/shm.h>

/* The engine reads code, which memory that is only executable may forbid. */
static int readable_if_executable(uint64_t protection)
{
	return (int)(protection & PROT_EXEC ? protection | PROT_READ : protection);
}

static uintptr_t range_end(uintptr_t start, size_t size)
{
	return align_up(start + size, page_size);
}

long syscall_mmap(const struct context *context, uintptr_t address, int flags)
{
	size_t size = context_argument(context, 1);
	int protection = readable_if_executable(context_argument(context, 2));
	int fd = (int)context_argument(context, 4);
	uint64_t offset = context_argument(context, 5);

	lock_take(&engine.lock);
	long start = sys_unchecked(SYS_mmap, address, size, protection, flags, fd, offset);

	if (!sys_failed(start)) {
		struct area area = { .start = start,
				     .end = range_end(start, size),
				     .base = start - offset,
				     .executable = true,
				     .writable = protection & PROT_WRITE,
				     .shared = flags & MAP_SHARED };
		bool from_file = !(flags & MAP_ANONYMOUS);

		if (from_file && protection & PROT_EXEC)
			area.file = snapshot_file_identity(fd);
		/* A region would not see the mapping go, and so must look it up and verify it. */
		if (protection & PROT_EXEC && !engine.regions)
			areas_add(&area, from_file,
				  from_file && (engine.sites || engine.stable) ? maps_path_of(fd)
									       : NULL);
		else
			areas_forget(area.start, area.end);
	}
	lock_release(&engine.lock);
	return start;
}

static long protect(const struct context *context, uintptr_t start, uintptr_t end)
{
	int protection = readable_if_executable(context_argument(context, 2));
	long result = sys_unchecked(context_syscall(context), start, context_argument(context, 1),
				    protection, context_argument(context, 3));

	/* A call that fails may have changed part of the range. */
	if (result == 0)
		areas_protect(start, end, protection);
	else
		areas_forget(start, end);
	return result;
}

static long remap(const struct context *context, uintptr_t start, uintptr_t end)
{
	long result = syscall_make(context);
	uintptr_t new_end = range_end(result, context_argument(context, 2));

	if (!sys_failed(result)) {
		areas_forget(start, end);
		areas_forget(result, new_end);
		snapshot_note_code(result, new_end, NULL);
	}
	return result;
}

/* Neither call names a size. Areas are looked up afresh, so forgetting too much only costs time. */
static long attach_or_detach(const struct context *context)
{
	long result = syscall_make(context);
	uintptr_t start = context_argument(context, 0);

	if (context_syscall(context) == SYS_shmat) {
		if (context_argument(context, 2) & SHM_REMAP)
			areas_forget(0, UINTPTR_MAX);
		return result;
	}
	for (const struct area *area; (area = areas_known(start)) && area->shared;) {
		start = area->end;
		areas_forget(area->start, area->end);
	}
	return result;
}

static bool discards_contents(uint64_t advice)
{
	return advice == MADV_DONTNEED || advice == MADV_FREE || advice == MADV_REMOVE;
}

enum syscall_outcome syscall_memory(struct thread *thread)
{
	const struct context *context = &thread->context;
	long number = context_syscall(context), result = 0;
	uintptr_t start = context_argument(context, 0);
	uintptr_t end = range_end(start, context_argument(context, 1));
	int flags = (int)context_argument(context, 3);

	switch (number) {
	case SYS_mmap:
		if (!(flags & MAP_FIXED) && !(context_argument(context, 2) & PROT_EXEC))
			return SYSCALL_UNHANDLED;
		return syscall_done(thread, syscall_mmap(context, start, flags));
	case SYS_munmap:
	case SYS_madvise:
		/* Done beforehand, since afterwards another thread may have reused the range. */
		lock_take(&engine.lock);
		if (number == SYS_munmap)
			areas_forget(start, end);
		else if (discards_contents(context_argument(context, 2)))
			areas_discard_code(start, end);
		lock_release(&engine.lock);
		return SYSCALL_UNHANDLED;
	case SYS_mprotect:
	case SYS_pkey_mprotect:
	case SYS_mremap:
	case SYS_shmat:
	case SYS_shmdt:
		lock_take(&engine.lock);
		if (number == SYS_mremap)
			result = remap(context, start, end);
		else if (number == SYS_shmat || number == SYS_shmdt)
			result = attach_or_detach(context);
		else
			result = protect(context, start, end);
		lock_release(&engine.lock);
		return syscall_done(thread, result);
	default:
		return SYSCALL_UNHANDLED;
	}
}
