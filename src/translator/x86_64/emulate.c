/* The few instructions that the dispatcher carries out itself. Each is two bytes long. */
#include "cpu.h"
#include "translator/engine/chunks.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/recover.h"

#define LENGTH 2
#define OP_CPUID 0xa2
#define OP_FAR_RETURN 0xcb
#define OP_INTERRUPT_RETURN 0xcf
#define USER_CODE_SEGMENT 0x33
#define USER_FLAGS 0x240cd5

/* Runtimes use these to restore a whole context. A return to 32-bit code cannot be followed. */
static void return_far(struct thread *thread, bool from_interrupt)
{
	struct context *context = &thread->context;
	const uint64_t *frame = (const uint64_t *)context->registers[RSP];

	if (!user_readable(frame, (from_interrupt ? 5 : 2) * sizeof(*frame)) ||
	    (uint16_t)frame[1] != USER_CODE_SEGMENT) {
		context->pc -= LENGTH;
		recover_before_block(thread, exit_block(thread->exit));
		engine_leave(thread, ESCAPE_INSTRUCTION);
	}
	context->pc = frame[0];
	context->registers[RSP] = from_interrupt ? frame[3] : (uintptr_t)&frame[2];
	if (from_interrupt)
		context->flags = (context->flags & ~USER_FLAGS) | (frame[2] & USER_FLAGS);
}

void isa_emulate(struct thread *thread)
{
	uint8_t opcode = *(const uint8_t *)(thread->context.pc - 1);

	if (opcode == OP_FAR_RETURN || opcode == OP_INTERRUPT_RETURN)
		return_far(thread, opcode == OP_INTERRUPT_RETURN);
	else
		stable_identify(thread->context.registers, opcode == OP_CPUID);
}
