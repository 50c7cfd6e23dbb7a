/* Instructions that name x17 or x18 run unchanged, with the program's values swapped in. */
#include "emit.h"

#define BORROWABLE 0x1ff800ff /* x0 to x7 and x19 to x28, which nothing uses without naming */
#define SHOWING (BORROWED_REGISTER | BORROWED | SHOWN_SCRATCH | SHOWN_THREAD)

struct emitter emitter;

void hide_registers(struct builder *builder)
{
	int base = (int)(emitter.state & BORROWED_REGISTER);

	if (emitter.state & SHOWN_THREAD) {
		put_pair_access(builder, OP_STORE_PAIR, SCRATCH, base, SAVED(SCRATCH));
		set_state(builder, emitter.state & ~(SHOWN_SCRATCH | SHOWN_THREAD));
		put_move(builder, THREAD, base);
		put_thread_access(builder, OP_LOAD, base, SPILL_BORROWED);
	} else if (emitter.state & SHOWN_SCRATCH) {
		put_thread_access(builder, OP_STORE, SCRATCH, SAVED(SCRATCH));
	} else {
		return;
	}
	set_state(builder, emitter.state & ~SHOWING);
}

static void show_both(struct builder *builder, int base)
{
	hide_registers(builder);
	put_thread_access(builder, OP_STORE, base, SPILL_BORROWED);
	set_state(builder, emitter.state | BORROWED | base);
	put_move(builder, base, THREAD);
	put_pair_access(builder, OP_LOAD_PAIR, SCRATCH, base, SAVED(SCRATCH));
	set_state(builder, emitter.state | SHOWN_SCRATCH | SHOWN_THREAD);
	emitter.holds_total = false;
}

void show_registers(struct builder *builder, uint32_t mentions)
{
	if (emitter.state & SHOWN_THREAD && mentions >> (emitter.state & BORROWED_REGISTER) & 1)
		hide_registers(builder);
	if (mentions >> THREAD & 1 && !(emitter.state & SHOWN_THREAD)) {
		show_both(builder, 31 - __builtin_clz(BORROWABLE & ~mentions));
	} else if (mentions >> SCRATCH & 1 && !(emitter.state & SHOWN_SCRATCH)) {
		put_thread_access(builder, OP_LOAD, SCRATCH, SAVED(SCRATCH));
		set_state(builder, emitter.state | SHOWN_SCRATCH);
		emitter.holds_total = false;
	}
}

void put_total_reload(struct builder *builder)
{
	put_thread_access(builder, OP_LOAD, SCRATCH, TOTAL);
	emitter.holds_total = true;
}

void borrow_pair(struct builder *builder)
{
	put_pair_access(builder, OP_STORE_PAIR, FIRST_OF_PAIR, THREAD, SPILL_BORROWED);
	set_state(builder, emitter.state | BORROWED_PAIR);
}

void give_back_pair(struct builder *builder)
{
	put_pair_access(builder, OP_LOAD_PAIR, FIRST_OF_PAIR, THREAD, SPILL_BORROWED);
	set_state(builder, emitter.state & ~BORROWED_PAIR);
}
