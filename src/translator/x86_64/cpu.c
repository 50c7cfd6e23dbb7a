#include "cpu.h"

#include "decode.h"
#include "translator/engine/isa.h"
#include "translator/engine/syscalls.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <cpuid.h>
#include <linux/prctl.h>
#include <sys/auxv.h>
#include <sys/wait.h>

/* Within reach of a 32-bit absolute address, and as far as that allows from the program's heap. */
#define LOOKUP_TABLE_HINT 0x7f000000
#define SHADOW_STACK_CALLS 0x5000
#define FIRST_ZEN_FAMILY 0x17 /* no other maker numbers its families so high */
#define INITIAL_FLAGS 0x202

bool cpu_has_fsgsbase, cpu_has_xsave, cpu_is_zen;
uintptr_t *isa_lookup_table;

static bool gs_by_instruction;

static bool kernel_sets_gs(void)
{
	uintptr_t before = 0, after = 0;

	if (sys(SYS_arch_prctl, ARCH_GET_GS, &before) || sys(SYS_arch_prctl, ARCH_SET_GS, &after))
		return false;
	sys(SYS_arch_prctl, ARCH_GET_GS, &after);
	sys(SYS_arch_prctl, ARCH_SET_GS, before);
	return after == (uintptr_t)&after;
}

static void identify(void)
{
	unsigned a, b, c, d;

	__cpuid(1, a, b, c, d);
	cpu_has_xsave = c & bit_OSXSAVE;
	cpu_is_zen = (a >> 8 & 15) + (a >> 20 & 255) >= FIRST_ZEN_FAMILY;
	cpu_has_fsgsbase = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
	/* gVisor offers neither way. There the instructions may work for gs, but not for fs. */
	gs_by_instruction = cpu_has_fsgsbase || !kernel_sets_gs();
}

bool isa_init(void)
{
	isa_lookup_table = memory_map_near(LOOKUP_TABLE_HINT, ISA_LOOKUP_SIZE * sizeof(uintptr_t),
					   PROT_READ | PROT_WRITE, MAP_32BIT);
	identify();
	return isa_lookup_table && decode_init();
}

static struct spare_vectors find_spare_vectors(void)
{
	unsigned a, b, c, d, enabled, masks_at, upper_at;

	if (!cpu_has_xsave)
		return (struct spare_vectors){ .kind = SPARE_NONE };
	__asm__("xgetbv" : "=a"(enabled), "=d"(d) : "c"(0));
	__cpuid_count(7, 0, a, b, c, d);
	if ((enabled & AVX512_COMPONENTS) != AVX512_COMPONENTS) {
		bool usable = cpu_is_zen && enabled & AVX_COMPONENT && b & bit_AVX2;

		return (struct spare_vectors){ .kind = usable ? SPARE_YMM15 : SPARE_NONE };
	}
	/* Older CPUs with AVX-512 lower their frequency for it. */
	if (!(c & bit_AVX512VBMI2))
		return (struct spare_vectors){ .kind = SPARE_NONE };
	__cpuid_count(0xd, 5, a, masks_at, c, d);
	__cpuid_count(0xd, 7, a, upper_at, c, d);
	return (struct spare_vectors){ SPARE_ZMM31, upper_at + 15 * 64, masks_at + 7 * 8 };
}

/* Asked for late, and under the lock, since cpuid is slow in a virtual machine. */
const struct spare_vectors *cpu_spare_vectors(void)
{
	static struct spare_vectors vectors;
	static bool known;

	if (!known)
		vectors = find_spare_vectors();
	known = true;
	return &vectors;
}

uintptr_t cpu_fs_base(void)
{
	uintptr_t base = 0;

	if (cpu_has_fsgsbase)
		__asm__ volatile("rdfsbase %0" : "=r"(base));
	else
		sys(SYS_arch_prctl, ARCH_GET_FS, &base);
	return base;
}

void cpu_set_fs_base(uintptr_t base)
{
	if (cpu_has_fsgsbase)
		__asm__ volatile("wrfsbase %0" : : "r"(base) : "memory");
	else
		sys(SYS_arch_prctl, ARCH_SET_FS, base);
}

static uintptr_t gs_base(void)
{
	uintptr_t base = 0;

	if (gs_by_instruction)
		__asm__ volatile("rdgsbase %0" : "=r"(base));
	else
		sys(SYS_arch_prctl, ARCH_GET_GS, &base);
	return base;
}

uintptr_t isa_thread_register(void)
{
	return gs_base();
}

bool isa_still_bound(const struct thread *thread)
{
	return !gs_by_instruction || gs_base() == (uintptr_t)thread;
}

void isa_bind_thread(struct thread *thread)
{
	if (gs_by_instruction)
		__asm__ volatile("wrgsbase %0" : : "r"(thread) : "memory");
	else
		sys(SYS_arch_prctl, ARCH_SET_GS, thread);
}

/* A kernel in user space may lose gs at a system call, or keep something of its own there. */
static bool keeps_gs(void)
{
	uintptr_t before = gs_base(), admitted = 0;

	if (before && (sys(SYS_arch_prctl, ARCH_GET_GS, &admitted) || admitted != before))
		return false;
	isa_bind_thread((struct thread *)&admitted);
	sys(SYS_getpid);
	bool kept = gs_base() == (uintptr_t)&admitted;

	isa_bind_thread((struct thread *)before);
	return kept;
}

/* Instructions that the kernel has not announced may trap, so a child tries those. */
bool isa_can_bind(void)
{
	uint64_t all = UINT64_MAX;
	int status = -1;

	identify();
	if (cpu_has_fsgsbase || !gs_by_instruction)
		return keeps_gs();
	long child = sys(SYS_clone, 0);

	if (child == 0) {
		sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(all));
		sys(SYS_prctl, PR_SET_DUMPABLE, 0);
		sys(SYS_exit_group, !keeps_gs());
	}
	while (child > 0 && sys(SYS_wait4, child, &status, __WALL, NULL) == -EINTR)
		continue;
	return status == 0;
}

const struct seccomp_data *isa_needed_calls(void)
{
	static const struct seccomp_data calls[] = {
		{ SYS_arch_prctl, .args = { ARCH_SET_GS, 1 } },
		{ SYS_arch_prctl, .args = { ARCH_SET_FS, 1 } },
		{ SYS_arch_prctl, .args = { ARCH_GET_FS, 1 } },
		{ 0 },
	};

	return cpu_has_fsgsbase ? &calls[ARRAY_SIZE(calls) - 1] : &calls[gs_by_instruction];
}

struct thread *isa_bound_thread(void)
{
	struct thread *thread;

	__asm__ volatile("mov %%gs:%c1, %0" : "=r"(thread) : "i"(THREAD_SELF));
	return thread;
}

void isa_publish(uintptr_t code, size_t size)
{
}

void isa_syscall_effects(struct context *context)
{
	context->registers[RCX] = context->pc;
	context->registers[R11] = context->flags;
}

bool isa_own_syscall(struct thread *thread)
{
	const struct context *context = &thread->context;
	uint64_t operation = (uint32_t)context_argument(context, 0);

	if (context_syscall(context) != SYS_arch_prctl)
		return false;
	if (operation == ARCH_SET_GS)
		syscall_leave(thread, ESCAPE_THREAD_REGISTER);
	/* Translated returns would not match a shadow stack; programs expect it to be absent. */
	if (operation >> 8 == SHADOW_STACK_CALLS >> 8)
		return syscall_done(thread, -EINVAL);
	if (operation != ARCH_GET_GS)
		return false;
	long result = syscall_make(context);

	if (result == 0)
		*(uintptr_t *)context_argument(context, 1) = 0;
	return syscall_done(thread, result);
}

void isa_start_program(struct thread *thread, uintptr_t pc, uintptr_t sp)
{
	static const uint32_t mxcsr = 0x1f80;

	thread->context =
		(struct context){ .registers[RSP] = sp, .flags = INITIAL_FLAGS, .pc = pc };
	__asm__ volatile("fninit\n"
			 "ldmxcsr %0\n"
			 ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
			 "pxor %%xmm\\n, %%xmm\\n\n"
			 ".endr"
			 :
			 : "m"(mxcsr));
	cpu_set_fs_base(0);
}
