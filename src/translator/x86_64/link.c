/* Exits: their stubs, and the patching of their branches. */
#include "cpu.h"
#include "encode.h"
#include "translator/engine/isa.h"

static void put_exit_half(struct builder *builder, size_t half, uintptr_t value)
{
	PUT(builder, GS_PREFIX, OP_STORE_CONSTANT, 0x04, 0x25); /* movl $..., %gs:... */
	put(builder, THREAD_EXIT + 4 * half, 4);
	put(builder, value >> 32 * half, 4);
}

/* A stub gives the low half of its exit's address, and the chunk the high half. */
size_t isa_emit_chunk_start(struct chunk *chunk)
{
	struct mark unused[3];
	struct builder builder = { .chunk = chunk,
				   .cursor = chunk->code,
				   .next_mark = unused,
				   .lasting_state = cursors_wanted() };

	chunk->block_state = builder.lasting_state;
	show_registers(&builder, ALL_REGISTERS);
	put_exit_half(&builder, 1, (uintptr_t)chunk);
	put_far_jump(&builder, (uintptr_t)isa_exit);
	return builder.cursor - chunk->code;
}

void isa_write_jump(void *code, uintptr_t target)
{
	uint64_t *words = code;

	words[0] = 0x000225ff; /* jmp *2(%rip) */
	words[1] = target;
}

static void write_stub(struct chunk *chunk, uint8_t *stub, struct exit *exit)
{
	struct builder builder = { .chunk = chunk, .cursor = stub };

	PUT(&builder, 0xff, 0x25);
	put_relative(&builder, chunk_address(&exit->destination));
	put_exit_half(&builder, 0, (uintptr_t)exit);
	/* Written exactly, since the next stub may be running. */
	stub = builder.cursor;
	stub[0] = OP_JUMP;
	*(unaligned32 *)(stub + 1) = chunk->code - (stub + 5);
}

void isa_link(struct exit *exit, uintptr_t code)
{
	struct chunk *chunk = chunk_of(exit);
	uint8_t *branch = chunk->code + exit->branch, *stub = chunk->stubs[exit - chunk->exits];
	uintptr_t from = chunk_address(branch) + 4;

	if (!code || !within_reach(from, code)) {
		if (!exit->destination)
			write_stub(chunk, stub, exit);
		STORE(exit->destination, code ? code : chunk_address(stub) + ISA_STUB_JUMP_SIZE);
		code = chunk_address(stub);
	}
	__asm__ volatile("movl %1, %0"
			 : "=m"(*(unaligned32 *)branch)
			 : "r"((uint32_t)(code - from))
			 : "memory");
}
