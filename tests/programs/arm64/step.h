/* What the oracle knows of arm64. It cannot get past an exclusive load and store. */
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

/* Add the events of @step, which the task has just taken. */
static void step_count(pid_t tid, const struct step *step, struct counts *counts)
{
	uint32_t word = step->word;
	bool conditional = word >> 24 == 0x54 || (word >> 26 & 0x1f) == 0x0d;
	bool direct = (word >> 26 & 0x1f) == 0x05, indirect = word >> 25 == 0x6b;

	counts->instructions++;
	counts->branches += conditional || direct || indirect;
	counts->conditional_branches += conditional;
	counts->calls += (direct && word >> 31) || (indirect && (word >> 21 & 7) == 1);
	counts->syscalls += (word & 0xffe0001f) == 0xd4000001;
}
