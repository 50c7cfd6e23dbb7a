/* random_filters SEED: the engine's verdicts on random filters, against the kernel's. */
#include "check.h"
#include "translator/engine/filter.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define FILTERS 200
#define CALLS 40
#define STEPS 24
#define ANY_OF(...)          \
	((const uint32_t[]){ \
		__VA_ARGS__ })[random() % ARRAY_SIZE(((const uint32_t[]){ __VA_ARGS__ }))]

void *memory_allocate(size_t size)
{
	return calloc(1, size);
}

/* Small ones are often equal. */
static uint32_t random_word(void)
{
	return random() % 2 ? random() % 4 : (uint32_t)random() << 1 ^ random();
}

static struct sock_filter random_step(unsigned steps_left)
{
	unsigned source = ANY_OF(BPF_K, BPF_X);
	unsigned operation = ANY_OF(BPF_ADD, BPF_SUB, BPF_MUL, BPF_OR, BPF_AND, BPF_XOR);
	const struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args) + random() % 12 * 4),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, ANY_OF(0, offsetof(struct seccomp_data, arch))),
		BPF_STMT(ANY_OF(BPF_LD, BPF_LDX) | ANY_OF(BPF_IMM, BPF_LEN), random_word()),
		BPF_STMT(ANY_OF(BPF_LD | BPF_MEM, BPF_LDX | BPF_MEM, BPF_ST, BPF_STX), 0),
		BPF_STMT(ANY_OF(BPF_MISC | BPF_TAX, BPF_MISC | BPF_TXA, BPF_ALU | BPF_NEG), 0),
		BPF_STMT(BPF_ALU | operation | source, random_word()),
		BPF_STMT(BPF_ALU | ANY_OF(BPF_LSH | source, BPF_RSH | source, BPF_DIV),
			 1 + random() % 31),
		BPF_STMT(BPF_JMP | BPF_JA, random() % steps_left / 4),
		BPF_JUMP(BPF_JMP | ANY_OF(BPF_JEQ, BPF_JGT, BPF_JGE, BPF_JSET) | source,
			 random_word(), random() % steps_left / 2, 0),
	};

	return steps[random() % ARRAY_SIZE(steps)];
}

/* It allows getppid if a random bit of its result is set, and allows every other call. */
static struct filter *random_filter(void)
{
	const struct sock_filter head[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getppid, 0, STEPS + 3),
		BPF_STMT(BPF_ST, 0),
	}, tail[] = {
		BPF_JUMP(BPF_JMP | BPF_JSET, 1U << random() % 8, 1, 0),
		BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};
	struct filter *filter = filter_create(3 + STEPS + 3);

	for (unsigned i = 0; i < 3; i++) {
		filter->code[i] = head[i];
		filter->code[3 + STEPS + i] = tail[i];
	}
	for (unsigned i = 0; i < STEPS; i++)
		filter->code[3 + i] = random_step(STEPS - i);
	return filter;
}

static void compare(struct filter *filter)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
		  &(struct sock_fprog){ filter->length, filter->code }))
		FAIL("the kernel refuses the filter (errno %d)", errno);
	for (int i = 0; i < CALLS; i++) {
		struct seccomp_data call = { .nr = SYS_getppid };
		__u64 *at = call.args;

		for (size_t j = 0; j < ARRAY_SIZE(call.args); j++)
			at[j] = (uint64_t)random_word() << 32 | random_word();
		bool allowed = syscall(call.nr, at[0], at[1], at[2], at[3], at[4], at[5]) >= 0;

		CHECK_EQUAL(filter_allows(filter, &call), allowed);
		CHECK_EQUAL(filters_stop(filter, &call), !allowed);
	}
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	srandom(atoi(argv[1]));
	for (int i = 0, status; i < FILTERS; i++) {
		struct filter *filter = random_filter();

		if (fork() == 0) {
			compare(filter);
			_exit(0);
		}
		CHECK(wait(&status) > 0 && status == 0);
		free(filter);
	}
	return 0;
}
