/* The program's heap, and a stable run's addresses. */
#include "translator/engine/areas.h"
#include "translator/engine/syscalls.h"
#include "translator/launcher/process.h"

#define LARGE_MAPPING (16 * GiB)
#define MOST_TRIES 64

static uintptr_t heap_start, heap_end;
static bool own_heap; /* the engine maps the heap, and not the kernel */

/*
 * The kernel's heap is best, as it still works if the program goes on natively. But a stable run
 * cannot use it where the kernel has refused to move it to @start.
 */
void layout_set_heap(uintptr_t start)
{
	heap_end = sys(SYS_brk, 0);
	own_heap = engine.stable && heap_end != start;
	if (own_heap)
		heap_start = heap_end = start;
}

static uintptr_t move_kernel_break(const struct context *context)
{
	uintptr_t end = syscall_make(context);

	if (sys_failed((long)end))
		return end;
	areas_forget(align_up(end, page_size), align_up(heap_end, page_size));
	return heap_end = end;
}

static uintptr_t move_break(uintptr_t wanted)
{
	uintptr_t old_top = align_up(heap_end, page_size), top = align_up(wanted, page_size);

	if (wanted < heap_start || top < wanted)
		return heap_end;
	if (top > old_top && !memory_map_at(old_top, top - old_top, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1))
		return heap_end;
	if (top < old_top) {
		areas_forget(top, old_top);
		memory_free((void *)top, old_top - top);
	}
	return heap_end = wanted;
}

/* Mappings go down from the top of a zone, and start there again when they reach its end. */
static struct zone {
	uintptr_t top;
	size_t size, used;
} usual = { ISA_STABLE_MAPPINGS_TOP, ISA_STABLE_MAPPINGS_SIZE, 0 },
  large = { ISA_STABLE_MAPPINGS_TOP - ISA_STABLE_MAPPINGS_SIZE, ISA_STABLE_STACK_TOP / 8, 0 };

uintptr_t layout_next(size_t size)
{
	struct zone *zone = size < LARGE_MAPPING ? &usual : &large;

	size = align_up(size, page_size);
	for (size_t try = 1; engine.stable && size && try <= MOST_TRIES; try++) {
		uintptr_t address = zone->top - (FETCH_ADD(zone->used, size) + size) % zone->size;

		if (memory_map_at(address, size, PROT_NONE, RESERVATION, -1)) {
			memory_free((void *)address, size);
			return address;
		}
		FETCH_ADD(zone->used, try * try * 8 * MiB);
	}
	return 0;
}

/* Grow in place if possible, as the kernel would, and otherwise to an address of our choosing. */
static enum syscall_outcome remap_stably(struct thread *thread)
{
	const struct context *context = &thread->context;
	uintptr_t old = context_argument(context, 0);
	size_t old_size = context_argument(context, 1), size = context_argument(context, 2);

	if (context_argument(context, 3) != MREMAP_MAYMOVE || size <= old_size)
		return SYSCALL_UNHANDLED;
	lock_take(&engine.lock);
	long result = sys(SYS_mremap, old, old_size, size, 0);
	uintptr_t address = result == -ENOMEM ? layout_next(size) : 0;

	if (address && memory_map_at(address, size, PROT_NONE, RESERVATION, -1)) {
		result = sys(SYS_mremap, old, old_size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
			     address);
		if (sys_failed(result))
			memory_free((void *)address, size);
		else
			areas_forget(old, align_up(old + old_size, page_size));
	}
	lock_release(&engine.lock);
	return sys_failed(result) ? SYSCALL_UNHANDLED : syscall_done(thread, result);
}

enum syscall_outcome syscall_layout(struct thread *thread)
{
	const struct context *context = &thread->context;
	uintptr_t address = context_argument(context, 0);
	int flags = (int)context_argument(context, 3);

	switch (context_syscall(context)) {
	case SYS_brk:
		lock_take(&engine.lock);
		address = own_heap ? move_break(address) : move_kernel_break(context);
		lock_release(&engine.lock);
		return syscall_done(thread, (long)address);
	case SYS_mmap:
		if (!engine.stable || address || flags & (MAP_FIXED | MAP_FIXED_NOREPLACE))
			return SYSCALL_UNHANDLED;
		address = layout_next(context_argument(context, 1));
		return syscall_done(thread, syscall_mmap(context, address, flags));
	case SYS_mremap:
		return engine.stable ? remap_stably(thread) : SYSCALL_UNHANDLED;
	default:
		return SYSCALL_UNHANDLED;
	}
}
