/* The few instructions that the dispatcher carries out itself. Its last byte tells which. */
#include "cpu.h"
#include "translator/engine/chunks.h"
#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/recover.h"

#define LENGTH 2 /* of a far return */
#define OP_RDTSC 0x31
#define OP_PAUSE 0x90
#define OP_RDTSCP 0xf9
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

/* It ticks once a nanosecond, which is slower than any real one, so it never steps back. */
static void read_counter(struct thread *thread, bool with_cpu)
{
	uint64_t *registers = thread->context.registers, ticks;
	unsigned cpu = engine.client->cpu_of(thread);

	if (!engine.client->read_counter(thread, &ticks))
		ticks = with_cpu && !engine.own_clock ? __builtin_ia32_rdtscp(&cpu)
						      : __builtin_ia32_rdtsc();
	registers[RAX] = (uint32_t)ticks;
	registers[RDX] = ticks >> 32;
	if (with_cpu)
		registers[RCX] = cpu;
}

void isa_emulate(struct thread *thread)
{
	uint8_t opcode = *(const uint8_t *)(thread->context.pc - 1);

	if (opcode == OP_FAR_RETURN || opcode == OP_INTERRUPT_RETURN)
		return_far(thread, opcode == OP_INTERRUPT_RETURN);
	else if (opcode == OP_RDTSC || opcode == OP_RDTSCP)
		read_counter(thread, opcode == OP_RDTSCP);
	else if (opcode == OP_PAUSE)
		engine.client->paused(thread);
	else
		stable_identify(thread->context.registers, opcode == OP_CPUID);
}
