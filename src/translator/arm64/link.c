/* Exits: their stubs, and the patching of their branches. */
#include "encode.h"
#include "translator/engine/isa.h"

#define BRANCH_REACH (128 * MiB)
#define WAY_OUT_SIZE 32

/* A stub gives the low half of its exit's address, and the chunk the high half. */
size_t isa_emit_chunk_start(struct chunk *chunk)
{
	const char *const ways_out[] = { isa_exit, isa_exit_for_syscall };

	for (size_t i = 0; i < ARRAY_SIZE(ways_out); i++) {
		struct builder builder = { .chunk = chunk,
					   .cursor = chunk->code + i * WAY_OUT_SIZE };

		put_wide_move(&builder, OP_MOVK, SCRATCH, (uintptr_t)chunk, 2);
		put_wide_move(&builder, OP_MOVK, SCRATCH, (uintptr_t)chunk, 3);
		put_thread_access(&builder, OP_STORE, SCRATCH, THREAD_EXIT);
		put_constant(&builder, SCRATCH, (uintptr_t)ways_out[i]);
		put_jump_to_scratch(&builder);
	}
	isa_publish(chunk_address(chunk->code), ARRAY_SIZE(ways_out) * WAY_OUT_SIZE);
	return ARRAY_SIZE(ways_out) * WAY_OUT_SIZE;
}

void isa_write_jump(void *code, uintptr_t target)
{
	struct builder builder = { .cursor = code };

	put(&builder, OP_LOAD_LITERAL | 2 << 5 | SCRATCH);
	put_jump_to_scratch(&builder);
	put_quad(&builder, target);
	isa_publish((uintptr_t)code, builder.cursor - (uint8_t *)code);
}

static void write_stub(struct chunk *chunk, uint8_t *stub, struct exit *exit)
{
	struct builder builder = { .chunk = chunk, .cursor = stub };
	const uint8_t *way_out = chunk->code + (exit->kind == EXIT_SYSCALL ? WAY_OUT_SIZE : 0);

	put_jump_through(&builder, &exit->destination);
	put_wide_move(&builder, OP_MOVZ, SCRATCH, (uintptr_t)exit, 0);
	put_wide_move(&builder, OP_MOVK, SCRATCH, (uintptr_t)exit, 1);
	put(&builder, branch_word(way_out - builder.cursor));
	isa_publish(chunk_address(stub), ISA_STUB_SIZE);
}

void isa_link(struct exit *exit, uintptr_t code)
{
	struct chunk *chunk = chunk_of(exit);
	uint32_t *branch = (uint32_t *)(chunk->code + exit->branch);
	uint8_t *stub = chunk->stubs[exit - chunk->exits];
	uintptr_t from = chunk_address(branch);
	bool published = *branch;

	if (!code || code - from + BRANCH_REACH >= 2 * BRANCH_REACH) {
		if (!exit->destination)
			write_stub(chunk, stub, exit);
		STORE(exit->destination, code ? code - ISA_INSTRUCTION_SIZE
					      : chunk_address(stub) + ISA_STUB_JUMP_SIZE);
		/* A core that fetches the new branch must find the destination already there. */
		__asm__ volatile("dsb ishst" : : : "memory");
		code = chunk_address(stub);
	}
	STORE(*branch, branch_word((intptr_t)(code - from)));
	if (published)
		isa_publish(from, sizeof(*branch));
}

void isa_aim_at(struct thread *thread, const struct chunk *chunk, uintptr_t code)
{
	thread->destination = code;
}
