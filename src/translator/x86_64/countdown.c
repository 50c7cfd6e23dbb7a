/* The test that ends a turn, at each backward branch that is taken and each indirect jump or call.
 */
#include "encode.h"
#include "translator/engine/isa.h"

#define COUNTDOWN offsetof(struct thread, run.countdown)
#define IF_POSITIVE 0xf

static bool flags_are_dead(uintptr_t pc)
{
	struct instruction next;

	for (int i = 0; i < LONGEST_PEEK && builder_peek(&next, pc); i++, pc += next.length) {
		if (next.shape.reads_flags || next.flow != FLOW_NEXT)
			return false;
		if (next.shape.kills_flags)
			return true;
	}
	return false;
}

/* This leaves the flags alone, and needs rcx. Return: the jump that is taken at zero. */
static uint8_t *put_test_through_rcx(struct builder *builder)
{
	put_thread_access(builder, OP_LOAD, RCX, COUNTDOWN);
	put_lea_add(builder, RCX, (uint8_t)-1);
	put_thread_access(builder, OP_STORE, RCX, COUNTDOWN);
	return put_short_jump(builder, OP_JUMP_IF_RCX_ZERO);
}

static void put_rcx_back(struct builder *builder, unsigned state)
{
	builder_set_state(builder, state | MOVED_ASIDE(RCX));
	put_move(builder, RCX, R10);
	builder_set_state(builder, state | BORROWED_PAIR);
	put_unspill(builder, R10, SPILL_R10);
	builder_set_state(builder, state);
}

void put_jump_counting_down(struct builder *builder, uintptr_t target)
{
	unsigned state = builder->now.state;

	if (flags_are_dead(target)) {
		/* The condition is lost with the flags, so a signal must find the branch taken. */
		builder_set_state(builder, STATE_JUMPING);
		put_thread_access(builder, 0xff, 1, COUNTDOWN); /* dec */
		put_exit(builder, IF_POSITIVE, EXIT_BRANCH, target);
	} else {
		move_aside(builder, RCX);
		uint8_t *over = put_test_through_rcx(builder);

		put_rcx_back(builder, state);
		isa_emit_jump(builder, target);
		land_here(builder, over);
		put_rcx_back(builder, state);
	}
	put_exit(builder, ALWAYS, EXIT_COUNTED_OUT, target);
	builder_set_state(builder, state);
}

void put_conditional_counting_down(struct builder *builder, int condition, uintptr_t target)
{
	uint8_t *not_taken = put_short_jump(builder, 0x70 | (condition ^ 1));

	put_jump_counting_down(builder, target);
	land_here(builder, not_taken);
}

/* At zero the lookup is made to miss, and the dispatcher then sees why. */
void put_lookup_counting_down(struct builder *builder)
{
	uint8_t *over = put_test_through_rcx(builder);

	put_lookup(builder);
	land_here(builder, over);
	put_far_jump(builder, (uintptr_t)isa_miss);
}
