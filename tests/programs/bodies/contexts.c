/* Two coroutines on their own stacks, which switch from inside nested calls. */
#include <ucontext.h>

static ucontext_t caller, contexts[2];
static char stacks[2][65536];
static volatile int turns;

__attribute__((noinline)) static void yield_from(int self, int depth)
{
	if (depth > 0)
		yield_from(self, depth - 1);
	else
		swapcontext(&contexts[self], &contexts[!self]);
	turns++;
}

static void coroutine(int self)
{
	for (int i = 0; i < 20; i++)
		yield_from(self, 2 + self);
}

int body(void)
{
	for (int i = 0; i < 2; i++) {
		getcontext(&contexts[i]);
		contexts[i].uc_stack =
			(stack_t){ .ss_sp = stacks[i], .ss_size = sizeof(stacks[i]) };
		contexts[i].uc_link = i ? &caller : &contexts[1];
		makecontext(&contexts[i], (void (*)(void))coroutine, 1, i);
	}
	swapcontext(&caller, &contexts[0]);
	return turns != 20 * (3 + 4);
}
