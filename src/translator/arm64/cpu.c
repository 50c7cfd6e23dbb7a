#include "cpu.h"

#include "translator/engine/isa.h"
#include "translator/engine/stacks.h"
#include "translator/engine/syscalls.h"

#include <sys/auxv.h>

#define TABLE_SIZE (ISA_LOOKUP_SIZE * sizeof(uintptr_t))
#define HWCAP2_SME_BIT 23
#define CTR_IDC (1 << 28) /* instruction fetches see the data cache */
#define CTR_DIC (1 << 29) /* the instruction cache is coherent */
#define SET_SHADOW_STACK_STATUS 75

uint8_t cpu_extensions, cpu_extensions_used;
uintptr_t *isa_lookup_table;

static uint64_t cache_type;
static struct thread *latest_bound[1024]; /* by thread ID */

bool isa_init(void)
{
	/* It is aligned to its size, so that one instruction puts an index into its address. */
	uintptr_t table = (uintptr_t)memory_allocate(2 * TABLE_SIZE);

	isa_lookup_table = (uintptr_t *)align_up(table, TABLE_SIZE);
	cpu_extensions = ((getauxval(AT_HWCAP) & HWCAP_SVE) != 0) << SVE_BIT |
			 (getauxval(AT_HWCAP2) >> HWCAP2_SME_BIT & 1) << SME_BIT;
	__asm__ volatile("mrs %0, ctr_el0" : "=r"(cache_type));
	return table;
}

/* The registers are taken anew at each entry to the cache, so the program cannot keep them. */
uintptr_t isa_thread_register(void)
{
	return 0;
}

bool isa_still_bound(const struct thread *thread)
{
	return true;
}

bool isa_can_bind(void)
{
	return true;
}

const struct seccomp_data *isa_needed_calls(void)
{
	static const struct seccomp_data none;

	return &none;
}

bool isa_uses_thread_register(uintptr_t pc, size_t available)
{
	return false;
}

void isa_bind_thread(struct thread *thread)
{
	uint64_t tid = sys(SYS_gettid);

	SPILLED(thread, SPILL_TABLE) = (uintptr_t)isa_lookup_table;
	SPILLED(thread, SPILL_TID) = tid;
	STORE(latest_bound[tid % ARRAY_SIZE(latest_bound)], thread);
}

static bool has_tid(const struct thread *thread, uint64_t tid)
{
	return thread && SPILLED(thread, SPILL_TID) == tid;
}

/* A signal may come while x18 is the program's or the compiler's, so the kernel is asked. */
struct thread *isa_bound_thread(void)
{
	uint64_t tid = sys(SYS_gettid);
	struct thread *thread = LOAD(latest_bound[tid % ARRAY_SIZE(latest_bound)]);

	for (struct stack *stack = LOAD(all_stacks); !has_tid(thread, tid); stack = stack->next) {
		if (!stack)
			return NULL;
		thread = LOAD(stack->thread);
	}
	return thread;
}

void isa_publish(uintptr_t code, size_t size)
{
	size_t data_line = (size_t)4 << (cache_type >> 16 & 15);
	size_t code_line = (size_t)4 << (cache_type & 15);

	if (!(cache_type & CTR_IDC))
		for (uintptr_t at = align_down(code, data_line); at < code + size; at += data_line)
			__asm__ volatile("dc cvau, %0" : : "r"(at) : "memory");
	__asm__ volatile("dsb ish" : : : "memory");
	if (cache_type & CTR_DIC)
		return;
	for (uintptr_t at = align_down(code, code_line); at < code + size; at += code_line)
		__asm__ volatile("ic ivau, %0" : : "r"(at) : "memory");
	__asm__ volatile("dsb ish" : : : "memory");
}

void isa_enter(struct thread *thread)
{
	/* A jump needs a register, and native code must get all of its own. */
	if (thread->destination == thread->context.pc)
		frame_enter(thread);
	switch_load_vectors(thread);
	switch_to_destination(thread);
}

void isa_syscall_effects(struct context *context)
{
}

/* Translated returns would not match a guarded control stack; programs expect it to be absent. */
bool isa_own_syscall(struct thread *thread)
{
	const struct context *context = &thread->context;

	return context_syscall(context) == SYS_prctl &&
	       (int)context_argument(context, 0) == SET_SHADOW_STACK_STATUS &&
	       syscall_done(thread, -EINVAL);
}

void isa_start_program(struct thread *thread, uintptr_t pc, uintptr_t sp)
{
	thread->context = (struct context){ .sp = sp, .pc = pc };
	__asm__ volatile(
		".arch_extension simd\n"
		".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, "
		"19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31\n"
		"movi v\\n\\().2d, 0\n"
		".endr\n"
		"msr fpcr, xzr\n"
		"msr fpsr, xzr\n"
		"msr tpidr_el0, xzr");
}
