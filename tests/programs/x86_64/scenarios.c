/* Scenarios that only x86-64 has. */
#include <asm/prctl.h>
#include <elf.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/syscall.h>

#include "scenarios/faults.h"

#define PAGE 4096L
#define TRAP_FLAG 0x100
#define CODE(bytes) memcpy(map(1, PROT_READ | PROT_WRITE | PROT_EXEC), bytes, sizeof(bytes))

SCENARIO(code_changes_its_next_instruction)
{
	/* incb 1(%rip); mov $0, %eax; ret */
	generated_function *function = CODE("\xfe\x05\x01\0\0\0\xb8\0\0\0\0\xc3");

	for (int i = 1; i < 200; i++)
		CHECK_EQUAL(function(), i);
}

SCENARIO(code_changes_its_next_instruction_through_a_loaded_address)
{
	/* mov (%rdi), %rax; incb (%rax); mov $0, %eax; ret */
	char *code = CODE("\x48\x8b\x07\xfe\0\xb8\0\0\0\0\xc3"), *place = code + 6;
	int result;

	for (int i = 1; i < 200; i++) {
		/* No register holds an address in the code. */
		__asm__ volatile(
			"sub $128, %%rsp; .irp r, ax, bx, cx, dx, si; xor %%e\\r, %%e\\r; .endr\n"
			"call *8(%%rdi); add $128, %%rsp"
			: "=a"(result)
			: "D"((char *volatile[]){ place, code })
			: "rbx", "rcx", "rdx", "rsi", "memory", "cc");
		CHECK_EQUAL(result, i);
	}
}

/* After this, the program looks like a compiler. */
static void run_much_generated_code(void)
{
	const long count = 3000, spacing = 32;
	char *code = map(count * spacing, PROT_READ | PROT_WRITE | PROT_EXEC);

	for (long i = 0; i < count; i++)
		write_function(code + i * spacing, i, 0);
	for (long i = 0; i < count; i++)
		CHECK_EQUAL(((generated_function *)(code + i * spacing))(), i);
}

/* Each of these stores sil at the address in (%rdi), and leaves the carry flag set. */
#define STORE(bytes)                        \
	{                                   \
		"\xf9" bytes, sizeof(bytes) \
	}
static const struct {
	const char *bytes;
	size_t size;
} stores[] = {
	STORE("\x48\x8b\x07\x40\x88\x30"), /* through rax */
	STORE("\x48\x8b\x0f\x40\x88\x31"), /* rcx */
	STORE("\x4c\x8b\x17\x41\x88\x32"), /* r10 */
	STORE("\x4c\x8b\x1f\x41\x88\x33"), /* r11 */
	/* as an index, with a base of 0 */
	STORE("\xba\0\0\0\0\x48\x8b\x07\x40\x88\x34\x02"),
	/* from a base that is 1 MiB away */
	STORE("\x48\x8b\x07\x48\x8d\x80\0\0\xf0\xff\x40\x88\xb0\0\0\x10\0"),
	/* through a register that has just served a store to 8(%rdi) */
	STORE("\x48\x89\x77\x08\x48\x8b\x3f\x40\x88\x37"),
	STORE("\x48\x8b\x3f\x89\xf0\xaa"),		   /* stosb */
	STORE("\x48\x8b\x3f\x89\xf0\xb9\1\0\0\0\xf3\xaa"), /* rep stosb */
};

/* The store goes to @alias of the code only once that has run for a while. */
static void check_store_into_next_instruction(size_t index, char *code, char *alias)
{
	static const char rest[] = "\xb8\0\0\0\0\x83\xd0\0\xc3"; /* mov $0, %eax; adc $0, %eax */
	size_t size = stores[index].size;
	char elsewhere, *place[2] = { &elsewhere };

	memcpy(alias, stores[index].bytes, size);
	memcpy(alias + size, rest, sizeof(rest));
	for (int i = 0; i < 20; i++) {
		if (i == 10)
			place[0] = alias + size + 1;
		CHECK_EQUAL(((int (*)(char **, long))code)(place, i), i < 10 ? 1 : i + 1);
	}
}

SCENARIO(compiled_code_changes_its_next_instruction, .prepare = run_much_generated_code)
{
	int fd = memfd_create("code", 0);

	for (size_t i = 0; i < sizeof(stores) / sizeof(stores[0]); i++) {
		char *code = map(PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);

		check_store_into_next_instruction(i, code, code);
	}
	CHECK(ftruncate(fd, PAGE) == 0);
	check_store_into_next_instruction(
		0, mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 0),
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0));
}

SCENARIO(code_changes_the_target_of_a_linked_jump)
{
	/* jmp 1f; 1: mov $1, %eax; ret; mov $2, %eax; ret */
	volatile char *code = CODE("\xeb\0\xb8\1\0\0\0\xc3\xb8\2\0\0\0\xc3");

	for (int i = 0; i < 1000; i++) {
		code[1] = (char)(i / 100 % 2 * 6);
		CHECK_EQUAL(((generated_function *)code)(), 1 + i / 100 % 2);
	}
}

/* A block may change flags that the code after it overwrites, which makes that code its own. */
__asm__(".text; .p2align 12\n"
	"carries: stc; jmp 1f\n"
	"1: jmp after_carry\n"
	".p2align 12\n"
	"after_carry: xor %eax, %eax; ret\n"
	".p2align 12");
int carries(void), after_carry(void);

SCENARIO(patch_between_regions_sees_the_flags_of_its_caller, .kind = OWN_REGIONS)
{
	struct steady_set *set = open_instructions(false);

	for (int patched = 0; patched < 2; patched++) {
		steady_start(set);
		int carry = after_carry() * 0 + carries();
		steady_stop(set);
		CHECK_EQUAL(carry, patched);
		CHECK(mprotect(after_carry, PAGE, PROT_READ | PROT_WRITE) == 0);
		memcpy(after_carry, "\x0f\x92\xc0\x0f\xb6\xc0\xc3", 8); /* setc %al; movzbl; ret */
		CHECK(mprotect(after_carry, PAGE, PROT_READ | PROT_EXEC) == 0);
	}
}

static char *map_code_file(char *address, const void *code, size_t size, size_t mapped, int flags)
{
	int fd = memfd_create("code", 0);

	CHECK(write(fd, code, size) == (ssize_t)size);
	address = mmap(address, mapped, PROT_READ | PROT_EXEC, flags, fd, 0);
	CHECK(address != MAP_FAILED && close(fd) == 0);
	return address;
}

SCENARIO(code_changes_in_the_mapping_that_a_jump_runs_into)
{
	char *pages = map(2 * PAGE, PROT_NONE), first[PAGE] = { [PAGE - 3] = '\xeb', 0, '\x90' };

	map_code_file(pages, first, PAGE, PAGE, MAP_PRIVATE | MAP_FIXED);
	for (int value = 1; value < 4; value++) {
		char second[16];

		map_code_file(pages + PAGE, second, write_function(second, value, 0), PAGE,
			      MAP_PRIVATE | MAP_FIXED);
		CHECK_EQUAL(((generated_function *)(pages + PAGE - 3))(), value);
	}
}

SCENARIO(code_is_not_read_past_the_end_of_its_file)
{
	/* xor %eax, %eax; jz 1f; call to the next page; 1: ret. At the end: xor; ret. */
	char code[PAGE] = "\x31\xc0\x74\x05\xe8\0\x10\0\0\xc3";

	memcpy(code + PAGE - 4, "\x31\xc0\xc3", 4);
	for (int flags = MAP_SHARED; flags <= MAP_PRIVATE; flags++) {
		char *mapped = map_code_file(NULL, code, PAGE, 2 * PAGE, flags);

		CHECK_EQUAL(((generated_function *)mapped)(), 0);
		CHECK_EQUAL(((generated_function *)(mapped + PAGE - 4))(), 0);
	}
}

/* Traces of different lengths are checked in different ways. */
static void change_every_byte(void)
{
	for (int length = 2; length < 270; length += 7) {
		volatile char *code = map(1, PROT_READ | PROT_WRITE | PROT_EXEC);

		memset((char *)code, 0x90, length);
		code[0] = (char)0xf8; /* clc */
		/* setc %al; movzbl %al, %eax; ret */
		memcpy((char *)code + length, "\x0f\x92\xc0\x0f\xb6\xc0\xc3", 8);
		for (int i = 1; i < length; i++) {
			code[i] = (char)0xf5; /* cmc */
			CHECK_EQUAL(((generated_function *)code)(), i % 2);
		}
	}
}

SCENARIO(every_byte_of_generated_code_is_checked)
{
	change_every_byte();
}

SCENARIO(generated_code_is_checked_with_no_descriptor_to_spare)
{
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }) == 0);
	change_every_byte();
}

static void do_nothing(int signal, siginfo_t *info, void *context)
{
}

static void *work_natively(void *unused)
{
	__asm__ volatile(".byte 0xcd, 3"); /* the long form of int3, which is not translated */
	return work_in_thread(NULL);
}

static void *end_at_once(void *unused)
{
	return NULL;
}

/* Later threads take over what the translator kept for the one that escaped. */
SCENARIO(region_remembers_a_thread_that_escaped, .kind = OWN_REGIONS, .escapes = "scenarios",
	 .slack = 1)
{
	struct steady_set *set = open_instructions(true);
	pthread_t others[200];

	handle(SIGTRAP, do_nothing, 0);
	steady_start(set);
	join_thread(start_thread(work_natively, NULL));
	for (int i = 0; i < 200; i++)
		others[i] = start_thread(end_at_once, NULL);
	for (int i = 0; i < 200; i++)
		join_thread(others[i]);
	steady_stop(set);
	check_units(set, 1, 0, true);
}

/* 1: nops; dec %ecx; jnz 1b; jmp *%rdx. A timer is left to interrupt it. */
static char *interrupted_loop(int nops)
{
	char *code = memset(map(1, PROT_READ | PROT_WRITE | PROT_EXEC), 0x90, nops);

	memcpy(code + nops, "\xff\xc9\x75\0\xff\xe2", 7);
	code[nops + 3] = (char)(-nops - 4);
	handle(SIGALRM, do_nothing, 0);
	set_timer(100, 100);
	return code;
}

#define CHECK_VECTORS_SURVIVE(nops, size, load, store)                                  \
	do {                                                                            \
		uint64_t before[9] = { 1, 2, 3, 4, 5, 6, 7, 8, 0x123456789 }, after[9]; \
		long turns = 3000000;                                                   \
                                                                                        \
		__asm__ volatile(load "; lea 1f(%%rip), %%rdx; jmp *%3; 1:" store       \
				 : "+c"(turns)                                          \
				 : "r"(before), "r"(after), "r"(interrupted_loop(nops)) \
				 : "rdx", "xmm15", "memory", "cc");                     \
		set_timer(0, 0);                                                        \
		CHECK(memcmp(before, after, size) == 0);                                \
	} while (0)

SCENARIO(generated_code_keeps_zmm31_and_k7_under_signals, .slack = ANY)
{
	SKIP_UNLESS(__builtin_cpu_supports("avx512bw"));
	CHECK_VECTORS_SURVIVE(80, 72, "vmovdqu64 (%1), %%zmm31; kmovq 64(%1), %%k7",
			      "vmovdqu64 %%zmm31, (%2); kmovq %%k7, 64(%2)");
}

SCENARIO(generated_code_keeps_ymm15_under_signals, .slack = ANY)
{
	SKIP_UNLESS(__builtin_cpu_supports("avx"));
	for (int nops = 24; nops <= 80; nops += 56)
		CHECK_VECTORS_SURVIVE(nops, 32, "vzeroupper; vmovdqu (%1), %%ymm15",
				      "vmovdqu %%ymm15, (%2); vzeroupper");
}

SCENARIO(alignment_check_can_be_set)
{
	/* pushf; xorl $0x40000, (%rsp); popf; jmp 1f; 1: the same; mov $7, %eax; ret */
	generated_function *function = CODE("\x9c\x81\x34\x24\0\0\4\0\x9d\xeb\0"
					    "\x9c\x81\x34\x24\0\0\4\0\x9d\xb8\7\0\0\0\xc3");

	CHECK_EQUAL(function() + function(), 14);
}

static void check_fault(const char *code, int signal, int pc)
{
	struct fault fault = fault_of(code, NULL);

	CHECK_EQUAL(fault.signal, signal);
	CHECK_EQUAL((const char *)fault.pc - code, pc);
}

FAULT_SCENARIO(faults_and_traps_of_x86)
{
	check_fault(CODE("\x90\xcc\xc3"), SIGTRAP, 2);	       /* int3 */
	check_fault(CODE("\x90\xf4"), SIGSEGV, 1);	       /* hlt */
	check_fault(CODE("\x90\x06"), SIGILL, 1);	       /* no such opcode in 64-bit mode */
	check_fault(CODE("\x90\xf0\x90"), SIGILL, 1);	       /* lock nop */
	check_fault(CODE("\x90\xff\xff"), SIGILL, 1);	       /* no such member of its group */
	check_fault(CODE("\x31\xc9\xf7\xf1"), SIGFPE, 2);      /* xor %ecx, %ecx; div %ecx */
	check_fault(CODE("\x90\xff\x27"), SIGSEGV, 1);	       /* jmp *(%rdi) */
	check_fault(CODE("\x90\x0f\x28\x04\x24"), SIGSEGV, 1); /* movaps (%rsp), misaligned */
	check_fault(CODE("\x90"
			 "fffffffffffffff\x90"),
		    SIGSEGV, 1); /* 16 bytes long */
	work();
}

/* Zydis 4.0 knows none of these. Each must run or fault as this CPU has it. */
FAULT_SCENARIO(instructions_newer_than_the_decoder)
{
	printf("vpmadd52luq: %d\n", fault_of(CODE("\xc4\xe2\xf1\xb4\xc2\xc3"), NULL).signal);
	printf("vpdpbssd: %d\n", fault_of(CODE("\xc4\xe2\x73\x50\xc2\xc3"), NULL).signal);
	printf("vsha512msg1: %d\n", fault_of(CODE("\xc4\xe2\x7f\xcc\xc1\xc3"), NULL).signal);
	printf("prefetch of a register: %d\n", fault_of(CODE("\x0f\x0d\xc0\xc3"), NULL).signal);
	printf("rex2 mov: %d\n", fault_of(CODE("\xd5\x18\x89\xc0\xc3"), NULL).signal);
	work();
}

static volatile int steps;

/* The trap of int3 starts the stepping, and the fifth step ends it. */
static void step(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

	steps += info->si_code == TRAP_TRACE;
	registers[REG_EFL] = (registers[REG_EFL] & ~TRAP_FLAG) | (steps < 5 ? TRAP_FLAG : 0);
	registers[REG_RDX] += registers[REG_RAX];
}

/* The handler sums rax into rdx, and so shows what had run at each step. */
#define STEPPING_SCENARIO(name, start)                                   \
	SCENARIO(name, .leaves = true, .escapes = "scenarios")           \
	{                                                                \
		long turns = 0, sum = 0;                                 \
                                                                         \
		handle(SIGTRAP, step, 0);                                \
		__asm__ volatile(start "; 1: inc %0; cmp $9, %0; jne 1b" \
				 : "+a"(turns), "+d"(sum)                \
				 : "i"(TRAP_FLAG)                        \
				 : "cc", "memory");                      \
		CHECK_EQUAL(steps, 5);                                   \
		CHECK_EQUAL(sum, 1 + 1 + 1 + 2 + 2);                     \
	}

STEPPING_SCENARIO(program_steps_itself_after_popf, "pushf; orl %2, (%%rsp); popf")
STEPPING_SCENARIO(program_steps_itself_after_a_handler, "int3")

static volatile int traps;

static void count_trap(int signal, siginfo_t *info, void *context)
{
	traps++;
}

SCENARIO(program_steps_itself_over_nops, .leaves = true, .escapes = "scenarios")
{
	handle(SIGTRAP, count_trap, 0);
	__asm__ volatile("pushf; orl %0, (%%rsp); popf; nop; nop; pushf; andl $~%c0, (%%rsp); popf"
			 :
			 : "i"(TRAP_FLAG)
			 : "cc", "memory");
	CHECK_EQUAL(traps, 5);
}

static volatile int checked;
extern const char marked_start[], marked_end[];

static void check_registers(int signal, siginfo_t *info, void *context)
{
	const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	const char *pc = (const char *)registers[REG_RIP];

	/* The last check clears the carry, and another signal may come before the loop sees that.
	 */
	if (pc < marked_start || pc >= marked_end || checked == 500)
		return;
	for (int index = REG_R8; index <= REG_RCX; index++)
		if (index != REG_RBP && index != REG_RBX)
			CHECK_EQUAL(registers[index], 100 + index);
	CHECK(registers[REG_EFL] & 1);
	if (++checked == 500)
		((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~1;
}

/* Calls, returns and indirect jumps are where a translator borrows registers. */
SCENARIO(handler_sees_native_registers, .kind = NO_REGION, .slack = ANY)
{
	handle(SIGALRM, check_registers, 0);
	set_timer(200, 200);
	__asm__ volatile(".set value, 100\n"
			 ".irp r, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, "
			 "rax, rcx\n"
			 ".ifnc \\r, rbp; mov $value, %%\\r; .endif\n"
			 ".set value, value + 1\n"
			 ".endr\n"
			 "lea 2f(%%rip), %%rbx; stc\n"
			 "marked_start: call *%%rbx; call 3f; jc marked_start; jmp marked_end\n"
			 "3: jmp *%%rbx\n"
			 "2: ret\n"
			 "marked_end:" ::
				 : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10",
				   "r11", "r12", "r13", "r14", "r15", "memory", "cc");
	set_timer(0, 0);
	CHECK(checked >= 500);
}

SCENARIO(fs_base_reads_back)
{
	uintptr_t base;

	CHECK(syscall(SYS_arch_prctl, ARCH_GET_FS, &base) == 0);
	CHECK_EQUAL(base, __builtin_thread_pointer());
}

SCENARIO(gs_base_belongs_to_the_program, .leaves = true, .escapes = "scenarios")
{
	static const long value = 77;
	uintptr_t base;
	long loaded;

	CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &base) == 0 && base == 0);
	CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, &value) == 0);
	__asm__ volatile("mov %%gs:0, %0" : "=r"(loaded));
	CHECK_EQUAL(loaded, 77);
}

/* The critical section is an endless loop, which only an abort can end. */
SCENARIO(rseq_critical_section_aborts, .slack = ANY, .leaves = true)
{
	struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);

	SKIP_UNLESS(__rseq_size > 0);
	handle(SIGALRM, do_nothing, 0);
	set_timer(1000, 1000);
	__asm__ volatile(".pushsection .data; .balign 32\n"
			 "4: .quad 0, 1f, 2f - 1f, 3f\n"
			 ".popsection\n"
			 "lea 4b(%%rip), %%rax; mov %%rax, %0\n"
			 "1: jmp 1b\n"
			 "2: .long %c1\n"
			 "3:"
			 : "=m"(area->rseq_cs)
			 : "i"(RSEQ_SIG)
			 : "rax", "memory");
	set_timer(0, 0);
}

static long shared_total;

/* Return: false if the section was aborted. Its delay makes that likely. */
static bool add_in_section(long *total)
{
	struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);

	__asm__ goto(".pushsection .data; .balign 32\n"
		     "4: .quad 0, 1f, 2f - 1f, 3f\n"
		     ".popsection\n"
		     ".subsection 1; .long %c2; 3: jmp %l[aborted]; .previous\n"
		     "lea 4b(%%rip), %%rax; mov %%rax, (%0)\n"
		     "1: mov (%1), %%rax; mov $3, %%ecx\n"
		     "5: loop 5b\n"
		     "inc %%rax; mov %%rax, (%1)\n"
		     "2:" ::"r"(&area->rseq_cs),
		     "r"(total), "i"(RSEQ_SIG)
		     : "rax", "rcx", "memory", "cc"
		     : aborted);
	return true;
aborted:
	return false;
}

static void *add_many(void *unused)
{
	for (int i = 0; i < 200000; i++)
		while (!add_in_section(&shared_total))
			usleep(1); /* its waking preempts the others */
	return NULL;
}

SCENARIO(rseq_makes_additions_on_one_cpu_atomic, .slack = ANY)
{
	cpu_set_t here;

	SKIP_UNLESS(__rseq_size > 0);
	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	CHECK(sched_setaffinity(0, sizeof(here), &here) == 0);
	pthread_t first = start_thread(add_many, NULL), second = start_thread(add_many, NULL);

	add_many(NULL);
	join_thread(first);
	join_thread(second);
	CHECK_EQUAL(shared_total, 3 * 200000);
}

static void run_32_bit_program(void)
{
	execl("./program-32", "program-32", NULL);
	SKIP_UNLESS(errno != ENOEXEC);
}

SCENARIO(child_of_32_bits_runs_natively, .kind = NO_REGION, .own = 1, .escapes = "program-32")
{
	struct image {
		Elf32_Ehdr header;
		Elf32_Phdr segment;
		char code[12];
	} image = {
		{ .e_ident = "\177ELF\1\1\1",
		  .e_type = ET_EXEC,
		  .e_machine = EM_386,
		  .e_version = 1,
		  .e_entry = 0x400000 + offsetof(struct image, code),
		  .e_phoff = offsetof(struct image, segment),
		  .e_phentsize = sizeof(Elf32_Phdr),
		  .e_phnum = 1 },
		{ PT_LOAD, 0, 0x400000, 0, sizeof(image), sizeof(image), PF_R | PF_X, 4096 },
		"\xb8\1\0\0\0\xbb\x20\0\0\0\xcd\x80", /* exit(32) */
	};

	write_file("program-32", &image, sizeof(image), 0700);
	int status = wait_for(start_child(run_32_bit_program));
	SKIP_UNLESS(status != 77);
	CHECK_EQUAL(status, 32);
	work();
}
