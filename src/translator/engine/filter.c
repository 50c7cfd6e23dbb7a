#include "translator/engine/filter.h"

#include "machine.h"

#include <linux/audit.h>

#define OWN_ARCHITECTURE (ISA_ELF_MACHINE | __AUDIT_ARCH_64BIT | __AUDIT_ARCH_LE)
#define LOAD_WORD (BPF_LD | BPF_W | BPF_ABS)

struct filter *all_filters;

/* The state of a classic BPF program. */
struct bpf_machine {
	uint32_t a, x, memory[BPF_MEMWORDS];
	union {
		struct seccomp_data call;
		uint32_t words[sizeof(struct seccomp_data) / sizeof(uint32_t)];
	};
};

struct filter *filter_create(size_t length)
{
	struct filter *filter = memory_allocate(filter_size(length));

	if (filter)
		filter->length = length;
	return filter;
}

void filter_obey(struct filter *filter)
{
	do
		filter->next = LOAD(all_filters);
	while (!SWAP_IF(all_filters, filter->next, filter));
}

static uint32_t loaded(const struct bpf_machine *machine, struct sock_filter step)
{
	switch (BPF_MODE(step.code)) {
	case BPF_ABS:
		return machine->words[step.k / sizeof(uint32_t) % ARRAY_SIZE(machine->words)];
	case BPF_MEM:
		return machine->memory[step.k % BPF_MEMWORDS];
	case BPF_LEN:
		return sizeof(machine->call);
	default:
		return step.k;
	}
}

static uint32_t computed(unsigned operation, uint32_t a, uint32_t b)
{
	switch (operation) {
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_DIV:
		return a / b;
	case BPF_OR:
		return a | b;
	case BPF_AND:
		return a & b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << b % 32;
	case BPF_RSH:
		return a >> b % 32;
	default:
		return -a;
	}
}

static uint32_t skipped(struct sock_filter step, uint32_t a, uint32_t b)
{
	switch (BPF_OP(step.code)) {
	case BPF_JA:
		return step.k;
	case BPF_JEQ:
		return a == b ? step.jt : step.jf;
	case BPF_JGT:
		return a > b ? step.jt : step.jf;
	case BPF_JGE:
		return a >= b ? step.jt : step.jf;
	default:
		return a & b ? step.jt : step.jf;
	}
}

/* The kernel may not have checked the code yet. Nonsense gives any answer, but does no harm. */
static uint32_t action_for(const struct filter *filter, const struct seccomp_data *call)
{
	struct bpf_machine machine = { .call = *call };

	machine.call.arch = OWN_ARCHITECTURE;
	for (size_t i = 0; i < filter->length; i++) {
		struct sock_filter step = filter->code[i];
		uint32_t operand = BPF_SRC(step.code) == BPF_X ? machine.x : step.k;

		switch (BPF_CLASS(step.code)) {
		case BPF_LD:
			machine.a = loaded(&machine, step);
			break;
		case BPF_LDX:
			machine.x = loaded(&machine, step);
			break;
		case BPF_ST:
		case BPF_STX:
			machine.memory[step.k % BPF_MEMWORDS] =
				step.code == BPF_ST ? machine.a : machine.x;
			break;
		case BPF_ALU:
			if (BPF_OP(step.code) == BPF_DIV && !operand)
				return SECCOMP_RET_KILL_THREAD;
			machine.a = computed(BPF_OP(step.code), machine.a, operand);
			break;
		case BPF_JMP:
			i += skipped(step, machine.a, operand);
			break;
		case BPF_RET:
			return (BPF_RVAL(step.code) == BPF_A ? machine.a : step.k) &
			       SECCOMP_RET_ACTION_FULL;
		default:
			if (BPF_MISCOP(step.code) == BPF_TAX)
				machine.x = machine.a;
			else
				machine.a = machine.x;
		}
	}
	return SECCOMP_RET_KILL_THREAD;
}

bool filter_allows(const struct filter *filter, const struct seccomp_data *call)
{
	uint32_t action = filter ? action_for(filter, call) : SECCOMP_RET_ALLOW;

	return action == SECCOMP_RET_ALLOW || action == SECCOMP_RET_LOG;
}

bool filters_all_allow(const struct seccomp_data *call)
{
	for (const struct filter *filter = LOAD(all_filters); filter; filter = filter->next)
		if (!filter_allows(filter, call))
			return false;
	return true;
}

/* The kernel ranks actions as signed numbers. From a notification on, the call may go ahead. */
bool filters_stop(const struct filter *filter, const struct seccomp_data *call)
{
	for (; filter; filter = filter->outer)
		if ((int32_t)action_for(filter, call) < (int32_t)SECCOMP_RET_USER_NOTIF)
			return true;
	return false;
}

bool filter_reads_address(const struct filter *filter)
{
	for (const struct sock_filter *step = filter->code; step < filter->code + filter->length;
	     step++)
		if (step->code == LOAD_WORD &&
		    step->k - offsetof(struct seccomp_data, instruction_pointer) < sizeof(uint64_t))
			return true;
	return false;
}
