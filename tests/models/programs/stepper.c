/*
 * stepper PROGRAM...: a plain model of the reference CPU's caches, fed by single-stepping, with no
 * code in common with the translator. It prints the misses in L1D, L1I and the last level, from the
 * marker of span.h that resets the models to the one that ends a span. For x86-64.
 */
#include <Zydis/Zydis.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARKER(number) (0x5944530000841f0fUL + ((unsigned long)(number) << 32))

struct l1 {
	unsigned long misses;
	struct {
		uint64_t lines[8];
		bool used[8];
		int next;
	} sets[64];
};

static struct l1 data, code;
static struct {
	uint64_t line, last_use;
} llc[8192][16];
static unsigned long llc_misses, now;

static void touch_llc(uint64_t line)
{
	__typeof__(&llc[0][0]) set = llc[line % 8192], oldest = set;

	for (int way = 0; way < 16; way++) {
		if (set[way].line == line) {
			set[way].last_use = ++now;
			return;
		}
		if (set[way].last_use < oldest->last_use)
			oldest = &set[way];
	}
	llc_misses++;
	oldest->line = line;
	oldest->last_use = ++now;
}

static void touch_line(struct l1 *cache, uint64_t line)
{
	__typeof__(&cache->sets[0]) set = &cache->sets[line % 64];
	int way = 0, used = 0;

	while (way < 8 && set->lines[way] != line)
		way++;
	if (way == 8) {
		cache->misses++;
		touch_llc(line);
		for (way = set->next; set->used[way];)
			way = (way + 1) % 8;
		set->next = (way + 1) % 8;
		set->lines[way] = line;
	}
	set->used[way] = true;
	for (int i = 0; i < 8; i++)
		used += set->used[i];
	for (int i = 0; used == 8 && i < 8; i++)
		set->used[i] = i == way;
}

static void touch(struct l1 *cache, uint64_t address, unsigned size)
{
	for (uint64_t line = address / 64; line <= (address + size - 1) / 64; line++)
		touch_line(cache, line);
}

static uint64_t value_of(ZydisRegister name, const struct user_regs_struct *r, uint64_t next)
{
	const uint64_t values[] = {
		r->rax, r->rcx, r->rdx, r->rbx, r->rsp, r->rbp, r->rsi, r->rdi,
		r->r8,	r->r9,	r->r10, r->r11, r->r12, r->r13, r->r14, r->r15
	};

	if (name == ZYDIS_REGISTER_RIP)
		return next;
	return name ? values[name - ZYDIS_REGISTER_RAX] : 0;
}

static void run(const uint64_t bytes[2], const struct user_regs_struct *r)
{
	ZydisDisassembledInstruction is;

	if (ZYAN_FAILED(ZydisDisassembleIntel(ZYDIS_MACHINE_MODE_LONG_64, r->rip, bytes, 16, &is)))
		exit(1);
	uint64_t next = r->rip + is.info.length;

	touch(&code, r->rip, is.info.length);
	if (is.info.mnemonic == ZYDIS_MNEMONIC_NOP ||
	    (is.info.attributes & ZYDIS_ATTRIB_HAS_REP && !r->rcx))
		return;
	for (const ZydisDecodedOperand *op = is.operands; op < is.operands + is.info.operand_count;
	     op++) {
		if (op->type != ZYDIS_OPERAND_TYPE_MEMORY || op->mem.type != ZYDIS_MEMOP_TYPE_MEM)
			continue;
		bool pushes = op->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
			      op->mem.base == ZYDIS_REGISTER_RSP &&
			      op->actions & ZYDIS_OPERAND_ACTION_WRITE;

		touch(&data,
		      (op->mem.segment == ZYDIS_REGISTER_FS ? r->fs_base : 0) +
			      value_of(op->mem.base, r, next) +
			      value_of(op->mem.index, r, next) * op->mem.scale +
			      op->mem.disp.value - (pushes ? 8 : 0),
		      op->size / 8);
	}
}

int main(int argc, char **argv)
{
	cpu_set_t here = { 0 };
	struct user_regs_struct registers;
	bool started = false;
	int status;

	/* A step is several times faster when it wakes no other CPU. */
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	pid_t child = fork();

	if (!child)
		_exit(argc < 2 || ptrace(PTRACE_TRACEME, 0, NULL, NULL) ||
		      execv(argv[1], argv + 1));
	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		ptrace(PTRACE_GETREGS, child, NULL, &registers);
		const uint64_t bytes[] = { ptrace(PTRACE_PEEKTEXT, child, registers.rip, NULL),
					   ptrace(PTRACE_PEEKTEXT, child, registers.rip + 8,
						  NULL) };

		if (bytes[0] == MARKER(4)) {
			printf("%lu %lu %lu\n", data.misses, code.misses, llc_misses);
			return kill(child, SIGKILL);
		}
		started |= bytes[0] == MARKER(7);
		if (started)
			run(bytes, &registers);
		ptrace(PTRACE_SINGLESTEP, child, NULL, NULL);
	}
	return 1;
}
