/* What the oracle knows of x86-64: enough of an opcode to tell which events it is. */
#include <sys/user.h>

struct step {
	uintptr_t address;
	uint64_t rcx;
	bool repeats;
	uint8_t opcode, next; /* the two bytes after any prefixes */
};

static struct user_regs_struct step_registers(pid_t tid)
{
	struct user_regs_struct registers;

	CHECK(ptrace(PTRACE_GETREGS, tid, NULL, &registers) == 0);
	return registers;
}

static uintptr_t step_return_address(pid_t tid)
{
	return ptrace(PTRACE_PEEKDATA, tid, step_registers(tid).rsp, NULL);
}

static struct step step_decode(pid_t tid)
{
	static const char prefixes[] = { "\x26\x2e\x36\x3e\x64\x65\x66\x67\xf0\xf2\xf3" };
	struct user_regs_struct registers = step_registers(tid);
	struct step step = { .address = registers.rip, .rcx = registers.rcx };
	bool rep = false;

	for (uintptr_t at = step.address;; at++) {
		long bytes = ptrace(PTRACE_PEEKTEXT, tid, at, NULL);

		step.opcode = bytes;
		step.next = bytes >> 8;
		if (step.opcode >> 4 != 4 && !memchr(prefixes, step.opcode, sizeof(prefixes) - 1))
			break;
		rep |= step.opcode == 0xf2 || step.opcode == 0xf3;
	}
	step.repeats = rep && step.opcode >= 0xa4 && step.opcode <= 0xaf;
	return step;
}

/* Add the events of @step, which the task has just taken. */
static void step_count(pid_t tid, const struct step *step, struct counts *counts)
{
	uint8_t opcode = step->opcode;
	int group = opcode == 0xff ? step->next >> 3 & 7 : -1;
	bool conditional = opcode >> 4 == 7 || (opcode >= 0xe0 && opcode <= 0xe3) ||
			   (opcode == 0x0f && step->next >> 4 == 8);
	bool call = opcode == 0xe8 || group == 2 || group == 3;
	bool jump = opcode == 0xe9 || opcode == 0xeb || group == 4 || group == 5;
	bool returns = (opcode & 0xf6) == 0xc2 || opcode == 0xcf;

	if (step->repeats) {
		struct user_regs_struct after = step_registers(tid);

		counts->rep_iterations += step->rcx - after.rcx;
		if (after.rip == step->address)
			return;
	} else if (opcode == 0x0f && step->next == 0x05) {
		long result = (long)step_registers(tid).rax;

		if (result >= -516 && result <= -512)
			return; /* the kernel's own codes for a call that it will restart */
		counts->syscalls++;
	}
	counts->instructions++;
	counts->branches += conditional || call || jump || returns;
	counts->conditional_branches += conditional;
	counts->calls += call;
}
