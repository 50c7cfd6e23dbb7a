/* Signal frames, and the registers that translated code had taken when a signal came. */
#include "emit.h"
#include "translator/engine/isa.h"
#include "translator/engine/text.h"

#define CONDITION_FLAGS 0xf0000000
#define BRANCH_TYPE 0xc00
#define NO_STACK_CHANGE 0x7fff /* invalid, and so passed over by rt_sigreturn */

/*
 * A frame as the kernel reads it. The vectors come in an extra part, as they may be long. State
 * that has no part, such as the matrix of SME, is left as it is.
 */
struct own_frame {
	siginfo_t info;
	uint8_t head[offsetof(ucontext_t, uc_mcontext.__reserved)];
	struct fpsimd_context floats;
	struct extra_context extra;
	uint64_t end[2];
	struct sve_context vectors;
};

_Static_assert(sizeof(struct own_frame) == OWN_FRAME_VECTORS, "cpu.h is out of date");

void isa_read_frame(struct context *context, const ucontext_t *frame)
{
	const mcontext_t *saved = &frame->uc_mcontext;

	for (size_t i = 0; i < ARRAY_SIZE(context->registers); i++)
		context->registers[i] = saved->regs[i];
	context->sp = saved->sp;
	context->pc = saved->pc;
	context->flags = saved->pstate & CONDITION_FLAGS;
}

void isa_write_frame(ucontext_t *frame, const struct context *context)
{
	mcontext_t *saved = &frame->uc_mcontext;

	for (size_t i = 0; i < ARRAY_SIZE(context->registers); i++)
		saved->regs[i] = context->registers[i];
	saved->sp = context->sp;
	saved->pc = context->pc;
	saved->pstate = (saved->pstate & ~(CONDITION_FLAGS | BRANCH_TYPE)) | context->flags;
}

uintptr_t isa_recover(struct thread *thread, struct context *context, unsigned state,
		      uintptr_t code)
{
	uint64_t *registers = context->registers;
	const uint64_t *borrowed = &SPILLED(thread, SPILL_BORROWED);

	if (state >= OWED) {
		const struct block *block = chunk_block_at(chunk_running(code), code);

		make_owed_additions(thread, block + (context->pc == block_pc(block, block->count)),
				    state);
	}
	if (!(state & SHOWN_SCRATCH))
		registers[SCRATCH] = thread->context.registers[SCRATCH];
	if (!(state & SHOWN_THREAD))
		registers[THREAD] = thread->context.registers[THREAD];
	if (state & BORROWED)
		registers[state & BORROWED_REGISTER] = borrowed[0];
	if (state & BORROWED_NEXT)
		registers[(state & BORROWED_REGISTER) + 1] = borrowed[1];
	if (state & AT_TARGET) {
		context->pc = registers[LINK];
		registers[LINK] = thread->context.registers[LINK];
	}
	return 0;
}

void isa_call_handler(struct thread *thread, uintptr_t handler, int number, siginfo_t *info,
		      ucontext_t *frame, const uintptr_t *record)
{
	struct context *context = &thread->context;
	uintptr_t *interrupted = (uintptr_t *)record[0]; /* the record that the kernel made */

	interrupted[0] = context->registers[29];
	interrupted[1] = context->registers[LINK];
	context->registers[0] = number;
	context->registers[1] = (uintptr_t)info;
	context->registers[2] = (uintptr_t)frame;
	context->registers[29] = record[0];
	context->registers[LINK] = record[1];
	context->sp = (uintptr_t)info;
	context->pc = handler;
	SPILLED(thread, SPILL_VECTORS) = 0; /* the frame has them */
}

ucontext_t *isa_frame_to_return_from(const struct context *context)
{
	return (ucontext_t *)(context->sp + sizeof(siginfo_t));
}

void isa_sigreturn(struct thread *thread, ucontext_t *frame)
{
	frame->uc_mcontext.pc = (uintptr_t)isa_window_start;
	frame->uc_mcontext.regs[THREAD] = (uintptr_t)thread;
	switch_sigreturn((siginfo_t *)frame - 1);
}

static void describe_vectors(struct own_frame *own, uint32_t saved)
{
	uint16_t length = saved;
	uint32_t size = align_up(SVE_SIG_CONTEXT_SIZE(length / __SVE_VQ_BYTES), 16);

	own->extra = (struct extra_context){ .head = { EXTRA_MAGIC, sizeof(own->extra) },
					     .datap = (uintptr_t)&own->vectors,
					     .size = size + sizeof(own->end) };
	own->vectors = (struct sve_context){ .head = { SVE_MAGIC, size },
					     .vl = length,
					     .flags = saved >> STREAMING_BIT };
	bytes_fill((char *)&own->vectors + size, 0, sizeof(own->end));
}

void frame_enter(struct thread *thread)
{
	struct own_frame *own = (struct own_frame *)(thread->engine_sp - OWN_FRAME_SIZE);
	ucontext_t *frame = (ucontext_t *)(&own->info + 1);
	uint64_t all = UINT64_MAX, *mask = (uint64_t *)&frame->uc_sigmask, status, control;

	bytes_fill(frame, 0, sizeof(*own) - sizeof(own->info));
	sys_unchecked(SYS_rt_sigprocmask, SIG_BLOCK, &all, mask, sizeof(all));
	*mask &= ~thread->deferred;
	thread->deferred = 0;
	frame->uc_stack.ss_flags = NO_STACK_CHANGE;
	isa_write_frame(frame, &thread->context);
	switch_load_vectors(thread);
	switch_store_floats(own->floats.vregs);
	__asm__ volatile("mrs %0, fpsr\nmrs %1, fpcr" : "=r"(status), "=r"(control));
	own->floats.head = (struct _aarch64_ctx){ FPSIMD_MAGIC, sizeof(own->floats) };
	own->floats.fpsr = status;
	own->floats.fpcr = control;
	if ((uint32_t)SPILLED(thread, SPILL_VECTORS))
		describe_vectors(own, SPILLED(thread, SPILL_VECTORS));
	if (thread->destination == thread->context.pc)
		switch_sigreturn(own);
	isa_sigreturn(thread, frame);
}
