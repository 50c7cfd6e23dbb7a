/* What the oracle knows of arm64. */
#include <elf.h>
#include <sys/uio.h>
#include <sys/user.h>

struct step {
	uintptr_t address;
	uint32_t word;
};

static struct user_regs_struct step_registers(pid_t tid)
{
	struct user_regs_struct registers;
	struct iovec buffer = { &registers, sizeof(registers) };

	CHECK(ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &buffer) == 0);
	return registers;
}

static uintptr_t step_return_address(pid_t tid)
{
	return step_registers(tid).regs[30];
}

static struct step step_decode(pid_t tid)
{
	uintptr_t address = step_registers(tid).pc;

	return (struct step){ address, ptrace(PTRACE_PEEKTEXT, tid, address, NULL) };
}

/* A step makes every exclusive store fail, so carry it out. No other thread may be contending. */
static void complete_exclusive_store(pid_t tid, uint32_t word)
{
	struct user_regs_struct registers = step_registers(tid);
	unsigned source = word & 31, base = word >> 5 & 31;
	uintptr_t address = base == 31 ? registers.sp : registers.regs[base];
	uint64_t value = source == 31 ? 0 : registers.regs[source];
	long memory = ptrace(PTRACE_PEEKDATA, tid, address & -8UL, NULL);
	struct iovec buffer = { &registers, sizeof(registers) };

	memcpy((char *)&memory + address % 8, &value, (size_t)1 << (word >> 30));
	registers.regs[word >> 16 & 31] = 0;
	CHECK(ptrace(PTRACE_POKEDATA, tid, address & -8UL, memory) == 0);
	CHECK(ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &buffer) == 0);
}

/* Add the events of @step, which the task has just taken. */
static void step_count(pid_t tid, const struct step *step, struct counts *counts)
{
	uint32_t word = step->word;
	bool conditional = word >> 24 == 0x54 || (word >> 26 & 0x1f) == 0x0d;
	bool direct = (word >> 26 & 0x1f) == 0x05, indirect = word >> 25 == 0x6b;

	/* After a system call, the kernel reports a step in which nothing has run. */
	if (step_registers(tid).pc == step->address)
		return;
	if ((word & 0x3fe00000) == 0x08000000)
		complete_exclusive_store(tid, word);
	counts->instructions++;
	counts->branches += conditional || direct || indirect;
	counts->conditional_branches += conditional;
	counts->calls += (direct && word >> 31) || (indirect && (word >> 21 & 7) == 1);
	counts->syscalls += (word & 0xffe0001f) == 0xd4000001;
}
