/* The test that ends a turn, at each backward branch that is taken and each indirect jump or call.
 */
#include "emit.h"
#include "translator/engine/isa.h"

#define COUNTDOWN offsetof(struct thread, run.countdown)

/* Return: the word that go_on_here() makes into a branch, taken unless the count is now zero. */
static uint32_t *put_test(struct builder *builder)
{
	emitter.holds_total = false;
	put_thread_access(builder, OP_LOAD, SCRATCH, COUNTDOWN);
	put_arithmetic(builder, OP_SUB, SCRATCH, 1);
	put_thread_access(builder, OP_STORE, SCRATCH, COUNTDOWN);
	put(builder, NOP);
	return (uint32_t *)builder->cursor - 1;
}

static void go_on_here(struct builder *builder, uint32_t *branch)
{
	*branch = OP_CBNZ | ((uint32_t *)builder->cursor - branch) << 5 | SCRATCH;
}

void put_countdown(struct builder *builder, const struct instruction *branch)
{
	if (!branch_counts_down(branch))
		return;
	uint32_t *goes_on = put_test(builder);

	if (branch->flow > FLOW_JUMP) {
		/* The lookup is made to miss, and the dispatcher then sees why. */
		put_constant(builder, SCRATCH, (uintptr_t)isa_miss);
		put_jump_to_scratch(builder);
	} else {
		put_exit(builder, EXIT_COUNTED_OUT, branch->target);
	}
	go_on_here(builder, goes_on);
}
