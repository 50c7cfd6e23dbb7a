/* Signal frames, and the registers that translated code had borrowed when a signal came. */
#include "cpu.h"
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/text.h"

#define LAHF_FLAGS 0xd5
#define OVERFLOW_FLAG 0x800
#define CLEARED_FOR_HANDLERS 0x10500 /* resume, direction and trap */

static const uint8_t frame_order[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
				       REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
				       REG_R12, REG_R13, REG_R14, REG_R15 };

void isa_read_frame(struct context *context, const ucontext_t *frame)
{
	const greg_t *saved = frame->uc_mcontext.gregs;

	for (size_t i = 0; i < ARRAY_SIZE(frame_order); i++)
		context->registers[i] = saved[frame_order[i]];
	context->flags = saved[REG_EFL];
	context->pc = saved[REG_RIP];
	context->vectors_spilled = false;
}

/* A borrowed register can be all zeros, and the CPU may then have marked its part as unused. */
static void write_vectors(struct _xstate *state, const struct isa_thread *spilled)
{
	const struct spare_vectors *spare = cpu_spare_vectors();

	if (spare->kind == SPARE_YMM15) {
		bytes_copy(&state->fpstate._xmm[15], spilled->vector, 16);
		bytes_copy((char *)&state->ymmh + 15 * 16, spilled->vector + 2, 16);
		state->xstate_hdr.xstate_bv |= AVX_COMPONENT;
	} else {
		bytes_copy((char *)state + spare->zmm31, spilled->vector, sizeof(spilled->vector));
		bytes_copy((char *)state + spare->k7, &spilled->k7, sizeof(spilled->k7));
		state->xstate_hdr.xstate_bv |= AVX512_COMPONENTS;
	}
}

void isa_write_frame(ucontext_t *frame, const struct context *context)
{
	greg_t *saved = frame->uc_mcontext.gregs;

	for (size_t i = 0; i < ARRAY_SIZE(frame_order); i++)
		saved[frame_order[i]] = (greg_t)context->registers[i];
	saved[REG_EFL] = (greg_t)context->flags;
	saved[REG_RIP] = (greg_t)context->pc;
	if (context->vectors_spilled)
		write_vectors((struct _xstate *)frame->uc_mcontext.fpregs,
			      &isa_bound_thread()->isa);
}

/* The jump may be padded, and may be a conditional one that follows a step of the countdown. */
static uintptr_t jump_target(uintptr_t address)
{
	const uint8_t *code = (const uint8_t *)address;

	if (*code == GS_PREFIX)
		code += THREAD_ACCESS_SIZE;
	while (*code == IGNORED_PREFIX)
		code++;
	code += *code == OP_JUMP ? 1 : 2;
	return (uintptr_t)code + 4 + displacement_at(code);
}

uintptr_t isa_recover(struct thread *thread, struct context *context, unsigned state,
		      uintptr_t code)
{
	uint64_t *registers = context->registers;
	uint64_t saved_flags = registers[R11];

	if (state & STATE_JUMPING)
		return jump_target(code);
	if (state & STATE_AT_TARGET)
		context->pc = registers[R11];
	if (state & STATE_PUSHED)
		registers[RSP] += 8;
	if (state & BORROWED_INTO_R10)
		registers[state & BORROWED_REGISTER] = registers[R10];
	if (state & BORROWED_PAIR) {
		registers[R10] = thread->spill[SPILL_R10];
		registers[R11] = thread->spill[SPILL_R11];
	}
	if (state & BORROWED_SCRATCH)
		registers[state & BORROWED_REGISTER] = thread->spill[SPILL_SCRATCH];
	recover_hidden_registers(thread, context, state);
	context->vectors_spilled = state & BORROWED_VECTORS;
	if (state & STATE_MASKED)
		registers[RAX] = thread->spill[SPILL_MASK];
	if (state & BORROWED_FLAGS)
		context->flags = (context->flags & ~(LAHF_FLAGS | OVERFLOW_FLAG)) |
				 (saved_flags >> 8 & LAHF_FLAGS) |
				 (saved_flags & 1) * OVERFLOW_FLAG;
	if (!(state & STATE_REPEATING))
		return 0;
	uint64_t repeats_left = state & STATE_RCX_32 ? (uint32_t)registers[RCX] : registers[RCX];

	thread->counters.rep_unused += repeats_left;
	if (state & STATE_RECORDED)
		thread->log_cursor[-1].operand = repeats_left;
	return 0;
}

void isa_call_handler(struct thread *thread, uintptr_t handler, int number, siginfo_t *info,
		      ucontext_t *frame, const uintptr_t *record)
{
	struct context *context = &thread->context;

	context->registers[RDI] = number;
	context->registers[RSI] = (uintptr_t)info;
	context->registers[RDX] = (uintptr_t)frame;
	context->registers[RAX] = 0;
	context->registers[RSP] = (uintptr_t)frame - 8; /* where the restorer's address is */
	context->flags &= ~CLEARED_FOR_HANDLERS;
	context->pc = handler;
	context->vectors_spilled = false;
}

ucontext_t *isa_frame_to_return_from(const struct context *context)
{
	return (ucontext_t *)context->registers[RSP];
}

void isa_sigreturn(struct thread *thread, ucontext_t *frame)
{
	frame->uc_mcontext.gregs[REG_RIP] = (greg_t)isa_window_start;
	frame->uc_mcontext.gregs[REG_RBX] = (greg_t)thread;
	__asm__ volatile("mov %0, %%rsp\njmp isa_restorer" : : "r"(frame) : "memory");
	__builtin_unreachable();
}
