/* The starts of blocks: pads for indirect branches, and the check of code that can change. */
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/text.h"

#define NOT_EQUAL 5
#define SHORT_REACH 100 /* leaves room for one more comparison */
#define VERIFYING (BORROWED_SCRATCH | R10 | BORROWED_RAX)

/* The flags may be live, so the comparison is an addition by lea, and the test is jrcxz. */
static void put_pad(struct builder *builder)
{
	uintptr_t pc = builder->block->pc;

	builder_set_state(builder, BORROWED_LOOKUP | STATE_AT_TARGET);
	builder_pad_here(builder);
	if (pc < INT32_MAX) {
		PUT(builder, 0x49, OP_LEA, 0x8b); /* lea ...(%r11), %rcx */
		put(builder, -pc, 4);
	} else {
		put_constant(builder, RCX, -pc);
		PUT(builder, 0x4a, OP_LEA, 0x0c, 0x19); /* lea (%rcx,%r11), %rcx */
	}
	PUT(builder, 0xe3, 6, 0xff, 0x25); /* jrcxz over a jump to the next pad */
	put_relative(builder, chunk_address(&builder->block->next_pad));
	put_unspill(builder, RCX, SPILL_RCX);
	put_unspill(builder, R11, SPILL_R11);
	builder_set_state(builder, 0);
}

/* The wait for a spilled register falls on r10, which generators keep for their own scratch. */
static void put_verify_start(struct builder *builder)
{
	borrow(builder, R10);
	PUT(builder, 0x49, OP_STORE, 0xc2); /* mov %rax, %r10 */
	builder_set_state(builder, VERIFYING);
	PUT(builder, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al */
	put_spill(builder, RAX, SPILL_FLAGS);
	builder_set_state(builder, VERIFYING | BORROWED_FLAGS);
}

static void put_verify_end(struct builder *builder, bool flags_live)
{
	if (flags_live) {
		put_unspill(builder, RAX, SPILL_FLAGS);
		PUT(builder, 0x04, 0x7f, 0x9e); /* add $127, %al; sahf */
	}
	PUT(builder, 0x4c, OP_STORE, 0xd0); /* mov %r10, %rax */
	builder_set_state(builder, BORROWED_SCRATCH | R10);
	give_back(builder);
}

static void put_comparison(struct builder *builder, uintptr_t address, const uint8_t *expected,
			   size_t size, uintptr_t *stale)
{
	uint64_t value = *(const unaligned64 *)expected;

	if (size == 8) {
		put_constant(builder, RAX, value);
		PUT(builder, 0x48, 0x3b, 0x05); /* cmp ...(%rip), %rax */
		put_relative(builder, address);
	} else {
		PUT(builder, size == 1 ? 0xa0 : 0xa1); /* a load from an absolute address */
		put(builder, address, 8);
		PUT(builder, size == 1 ? 0x3c : 0x3d); /* cmp $..., %al or %eax */
		put(builder, value, size);
	}
	uintptr_t branch = builder_address(builder);

	PUT(builder, 0x70 | NOT_EQUAL, *stale - (branch + 2));
	/* Those that follow reach the way out through this branch, and so can be short too. */
	if (branch - *stale > SHORT_REACH)
		*stale = branch;
	builder_mark(builder);
}

/* Whether the flags might be read before they are overwritten. Most moves touch none. */
static bool flags_live(const struct instruction *instruction, size_t count)
{
	for (; count-- && !instruction->shape.kills_flags; instruction++)
		if (!count || !instruction->shape.ignores_flags)
			return true;
	return false;
}

static void put_verify(struct builder *builder, const struct instruction *first, size_t count,
		       uintptr_t stale)
{
	uint8_t expected[VOLATILE_LIMIT + 2 * ISA_INSTRUCTION_SIZE];
	size_t size = 0;

	for (size_t i = 0; i < count; size += first[i++].length)
		bytes_copy(expected + size, first[i].bytes, first[i].length);
	bytes_fill(expected + size, 0, sizeof(uint64_t));
	size_t step = size >= 4 ? 4 : 1;

	if (size >= 8 && within_reach(builder_address(builder) + 4 * KiB, first->pc) &&
	    within_reach(builder_address(builder), first->pc + size))
		step = 8;
	if (isa_bound_thread()->context.flags & ALIGNMENT_CHECK)
		step = 1;
	put_verify_start(builder);
	/* The last comparison overlaps the one before, so as not to read past the code. */
	for (size_t done = 0; done < size; done += step) {
		size_t offset = smaller(done, size - step);

		put_comparison(builder, first->pc + offset, expected + offset, step, &stale);
	}
	put_verify_end(builder, flags_live(first, count));
}

void isa_emit_entry(struct builder *builder, const struct instruction *first, bool pad,
		    size_t verify)
{
	uintptr_t stale = builder_address(builder);

	if (verify) {
		builder_set_state(builder, VERIFYING | BORROWED_FLAGS);
		put_verify_end(builder, true);
		put_exit(builder, ALWAYS, EXIT_STALE, first->pc);
	}
	if (pad)
		put_pad(builder);
	builder_entry_here(builder);
	if (verify)
		put_verify(builder, first, verify, stale);
}
