#include "verify.h"

#include "cpu.h"
#include "translator/engine/isa.h"
#include "translator/engine/own_stores.h"
#include "translator/engine/text.h"

#define NOT_EQUAL 5
#define SHORT_REACH 100 /* leaves room for one more comparison */
#define VERIFYING (MOVED_ASIDE(RAX) | BORROWED_FLAGS)
#define FEWEST_FOR_VECTORS 24 /* bytes */
#define VECTOR_SPILL offsetof(struct thread, isa.vector)
#define MASK_SPILL offsetof(struct thread, isa.k7)

static void put_verify_start(struct builder *builder)
{
	move_aside(builder, RAX);
	PUT(builder, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al */
	put_move(builder, R11, RAX);
	builder_set_state(builder, VERIFYING);
}

static void put_verify_end(struct builder *builder, bool flags_live)
{
	if (flags_live) {
		put_move(builder, RAX, R11);
		PUT(builder, 0x04, 0x7f, 0x9e); /* add $127, %al; sahf */
	}
	builder_set_state(builder, MOVED_ASIDE(RAX));
	move_back(builder);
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

/* The last comparison overlaps the one before, so as not to read past the code. */
static size_t offset_at(const struct check *check, size_t done)
{
	return smaller(done, check->size - check->step);
}

static void put_plain_check(struct builder *builder, struct check *check)
{
	put_verify_start(builder);
	for (size_t done = 0; done < check->size; done += check->step) {
		size_t offset = offset_at(check, done);

		put_comparison(builder, check->first->pc + offset, check->expected + offset,
			       check->step, &check->stale);
	}
	put_verify_end(builder, flags_live(check->first, check->count));
}

static bool has_avx512(void)
{
	return cpu_spare_vectors()->kind == SPARE_ZMM31;
}

static void put_vector_moves(struct builder *builder, bool store)
{
	if (!has_avx512()) {
		PUT(builder, GS_PREFIX, 0xc5, 0x7d, store ? 0x7f : 0x6f, 0x3c, 0x25); /* ymm15 */
		put(builder, VECTOR_SPILL, 4);
		return;
	}
	PUT(builder, GS_PREFIX, 0x62, 0x61, 0xfd, 0x48, store ? 0x7f : 0x6f, 0x3c,
	    0x25); /* zmm31 */
	put(builder, VECTOR_SPILL, 4);
	PUT(builder, GS_PREFIX, 0xc4, 0xe1, 0xf8, store ? 0x91 : 0x90, 0x3c, 0x25); /* k7 */
	put(builder, MASK_SPILL, 4);
}

static void give_back_vectors(struct builder *builder)
{
	put_vector_moves(builder, false);
	builder_set_state(builder, MOVED_ASIDE(RCX));
	move_back(builder);
}

/* This and the next compare 8-byte lanes. Return: what ecx then holds if all were equal. */
static int put_avx512_comparisons(struct builder *builder, const struct check *check)
{
	uint8_t width = check->step / 32 << 5;

	for (size_t done = 0; done < check->size; done += check->step) {
		size_t offset = offset_at(check, done);

		PUT(builder, 0x62, 0x61, 0xfe, width | 8, 0x6f, 0x3d); /* vmovdqu64 ..., %zmm31 */
		put_relative(builder, check->first->pc + offset);
		/* vpcmpeqq ..., %zmm31, %k7; after the first, only in the lanes that were equal */
		PUT(builder, 0x62, 0xf2, 0x85, width | (done ? 7 : 0), 0x29, 0x3d);
		put_relative(builder, check->copy + offset);
	}
	PUT(builder, 0xc5, 0xf9, 0x93, 0xcf); /* kmovb %k7, %ecx */
	return (1 << check->step / 8) - 1;
}

static int put_avx2_comparisons(struct builder *builder, const struct check *check)
{
	uint8_t width = check->step / 32 << 2;
	int sum = 0;

	for (size_t done = 0; done < check->size; done += check->step) {
		size_t offset = offset_at(check, done);

		PUT(builder, 0xc5, 0x7a | width, 0x6f, 0x3d); /* vmovdqu ..., %ymm15 */
		put_relative(builder, check->first->pc + offset);
		PUT(builder, 0xc4, 0x62, 0x01 | width, 0x29, 0x3d); /* vpcmpeqq ..., %ymm15 */
		put_relative(builder, check->copy + offset);
		/* vmovmskpd %ymm15, %ecx; after the first, into r11d, which is added */
		PUT(builder, 0xc4, done ? 0x41 : 0xc1, 0x79 | width, 0x50, done ? 0xdf : 0xcf);
		if (done)
			PUT(builder, 0x42, OP_LEA, 0x0c, 0x19);
		builder_mark(builder);
		sum += (1 << check->step / 8) - 1;
	}
	return sum;
}

/* None of this touches the flags. */
static void put_vector_check(struct builder *builder, const struct check *check)
{
	put_vector_moves(builder, true);
	builder_set_state(builder, BORROWED_VECTORS);
	move_aside(builder, RCX);
	int equal = has_avx512() ? put_avx512_comparisons(builder, check)
				 : put_avx2_comparisons(builder, check);

	PUT(builder, OP_LEA, 0x89); /* lea ...(%rcx), %ecx */
	put(builder, -equal, 4);
	PUT(builder, OP_JUMP_IF_RCX_ZERO, 5, OP_JUMP); /* over the way out */
	put_relative(builder, check->stale);
	give_back_vectors(builder);
}

static size_t choose_step(const struct builder *builder, uintptr_t pc, size_t size)
{
	if (size < 4 || isa_bound_thread()->context.flags & ALIGNMENT_CHECK)
		return 1;
	if (size < 8 || !within_reach(builder_address(builder) + 4 * KiB, pc) ||
	    !within_reach(builder_address(builder), pc + size))
		return 4;
	if (size < FEWEST_FOR_VECTORS || cpu_spare_vectors()->kind == SPARE_NONE)
		return 8;
	return size >= 64 && has_avx512() ? 64 : size >= 32 ? 32 : 16;
}

void put_check_failure(struct builder *builder, struct check *check,
		       const struct instruction *first, size_t count)
{
	check->first = first;
	check->count = count;
	check->size = 0;
	for (size_t i = 0; i < count; check->size += first[i++].length)
		bytes_copy(check->expected + check->size, first[i].bytes, first[i].length);
	bytes_fill(check->expected + check->size, 0, sizeof(uint64_t));
	check->step = choose_step(builder, first->pc, check->size);
	if (check->step > 8) {
		builder->cursor += -builder_address(builder) % check->step;
		builder_mark(builder);
		check->copy = builder_address(builder);
		bytes_copy(builder->cursor, check->expected, check->size);
		builder->cursor += check->size;
		builder_set_state(builder, BORROWED_VECTORS | MOVED_ASIDE(RCX));
		check->stale = builder_address(builder);
		give_back_vectors(builder);
	} else {
		builder_set_state(builder, VERIFYING);
		check->stale = builder_address(builder);
		put_verify_end(builder, true);
	}
	put_exit(builder, ALWAYS, EXIT_STALE, first->pc);
}

void put_check(struct builder *builder, struct check *check)
{
	if (check->step > 8)
		put_vector_check(builder, check);
	else
		put_plain_check(builder, check);
}

/* bts, btr and btc take a bit's number from a register, and it may lie anywhere. */
bool isa_stores_beyond_operand(const struct instruction *store)
{
	const uint8_t *operand = store->bytes + store->shape.modrm;

	return store->shape.fs ||
	       (store->shape.modrm >= 2 && operand[-2] == 0x0f && (operand[-1] & 0xe7) == 0xa3);
}

/* The flags may be live, so the distance's low bits are cleared and the test is jrcxz. */
void isa_emit_store_test(struct builder *builder, const struct instruction *store,
			 const struct access *access)
{
	_Static_assert(2 * NEAR_CODE == 1 << 16, "cx holds any distance that is near");
	int address = access->base;

	show_registers(builder, store->shape.mentions);
	borrow_pair(builder);
	if (access->index != ABSENT_REGISTER || access->displacement || access->scaling ||
	    address == RCX || (address >= R8 && address <= R10))
		put_address_into(builder, address = R11, access);
	hide_registers(builder, 0);
	move_aside(builder, RCX);
	put_constant(builder, RCX, NEAR_CODE - store->pc);
	PUT(builder, rex_wide(RCX, address), OP_LEA, modrm(1, RCX, RSP), modrm(0, RCX, address), 0);
	PUT(builder, 0x66, 0xb9, 0, 0); /* mov $0, %cx */
	PUT(builder, OP_JUMP_IF_RCX_ZERO, 2);
	uint8_t *skipped = put_short_jump(builder, OP_SHORT_JUMP);

	move_back(builder);
	put_exit(builder, ALWAYS, EXIT_NEAR_STORE, store->pc);
	land_here(builder, skipped);
	builder_set_state(builder, MOVED_ASIDE(RCX));
	move_back(builder);
}
