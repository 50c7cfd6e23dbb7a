/* Decoding, by masks. Whatever does not depend on its address is copied, known or not. */
#include "cpu.h"
#include "encode.h"
#include "translator/engine/isa.h"
#include "translator/engine/snapshot.h"
#include "translator/markers.h"

#define SHADOW_STACK_PUSH 0xf800865e /* str x30, [x18], 8 */
#define SHADOW_STACK_POP 0xf85f8e5e  /* ldr x30, [x18, -8]! */

/* The fields that can name a general register. */
enum {
	RD = 1 << 0, /* or Rt */
	RN = 1 << 1,
	RA = 1 << 2, /* or Rt2 */
	RM = 1 << 3, /* or Rs */
};

static uint32_t registers_in(uint32_t word, unsigned fields)
{
	uint32_t registers = 0;

	for (int shift = 0; fields; fields >>= 1, shift += shift == 10 ? 6 : 5)
		registers |= (fields & 1) << field(word, shift, 5);
	return registers;
}

static void mention(struct instruction *instruction, unsigned fields)
{
	instruction->shape.mentions |= registers_in(instruction->shape.word, fields);
}

static void mention_pairs(struct instruction *instruction, unsigned fields)
{
	instruction->shape.mentions |= registers_in(instruction->shape.word, fields) << 1;
}

static void load_or_store(struct instruction *instruction, bool loads)
{
	instruction->loads = loads;
	instruction->stores = !loads;
}

static void load_and_store(struct instruction *instruction)
{
	instruction->loads = instruction->stores = true;
}

/* System calls discard the scalable registers, so from now on the engine saves them. */
static void use_extension(int bit)
{
	cpu_extensions_used |= cpu_extensions & 1 << bit;
}

void isa_snapshot(struct snapshot *snapshot)
{
	SNAPSHOT_VALUE(snapshot, cpu_extensions_used);
}

static uintptr_t address_made_by(uint32_t word, uintptr_t pc)
{
	int64_t offset = signed_field(word, 5, 19) * 4 + field(word, 29, 2);

	return word >> 31 ? (pc & -ADRP_PAGE) + offset * ADRP_PAGE : pc + offset;
}

/* Restartable sequences are known by their descriptors' addresses, which adrp and add make. */
static uintptr_t address_completed_by(uint32_t add, uintptr_t pc)
{
	const uint32_t *before = (const uint32_t *)pc - 1;

	if ((pc % page_size == 0 && !user_readable(before, sizeof(*before))) ||
	    !matches(*before, 0x9f00001f, 0x90000000 | field(add, 5, 5)))
		return 0;
	return address_made_by(*before, (uintptr_t)before) + field(add, 10, 12);
}

static void decode_immediate(struct instruction *instruction, uint32_t word)
{
	uint32_t marker = (word - TRANSLATOR_MARKER_WORD(0)) >> 5;

	if (field(word, 24, 2) == 0) { /* adr and adrp */
		instruction->shape.form = FORM_CONSTANT;
		instruction->target = address_made_by(word, instruction->pc);
	} else if (marker < TRANSLATOR_MARKERS && word == TRANSLATOR_MARKER_WORD(marker)) {
		instruction->flow = FLOW_MARKER;
		instruction->target = marker;
	} else if (field(word, 23, 3) == 5) { /* wide moves */
		mention(instruction, RD);
	} else {
		mention(instruction, field(word, 23, 3) == 7 ? RD | RN | RM : RD | RN);
		if (matches(word, 0xffc00000, OP_ADD))
			instruction->target = address_completed_by(word, instruction->pc);
	}
}

static void decode_system(struct instruction *instruction, uint32_t word)
{
	uint64_t value;

	if (stable_emulates(word)) {
		instruction->flow = FLOW_EMULATED;
	} else if (word == NOP || matches(word, 0xffffff3f, 0xd503241f)) { /* bti */
		instruction->shape.form = FORM_NOP;
	} else if (matches(word, 0xffffff1f, 0xd503211f)) { /* pacia1716 and its kin */
		instruction->shape.mentions = 1 << 16 | 1 << 17;
	} else if (matches(word, 0xfffff0ff, 0xd50330df)) { /* isb: what follows may be new code */
		instruction->flow = FLOW_TRAP;
	} else if (engine.stable && stable_register(word, &value)) {
		instruction->shape.form = FORM_CONSTANT;
		instruction->target = value;
	} else {
		if (matches(word, 0xfffff0ff, 0xd503407f) || matches(word, ~31U, 0xd51b4240))
			use_extension(SME_BIT); /* smstart, smstop and msr svcr */
		instruction->stores = matches(word, ~31U, 0xd50b7420); /* dc zva */
		mention(instruction, RD);
		if (field(word, 22, 1))
			mention_pairs(instruction, RD);
	}
}

static bool decode_indirect(struct instruction *instruction, uint32_t word)
{
	static const uint8_t flows[] = { FLOW_INDIRECT_JUMP, FLOW_INDIRECT_CALL, FLOW_RETURN };
	uint32_t kind = field(word, 21, 2);

	if (kind == ARRAY_SIZE(flows))
		return false;
	instruction->flow = flows[kind];
	if (matches(word, 0xff9ffc1f, 0xd61f0000))
		return true;
	if (kind == 2)
		return matches(word, ~0x400U, 0xd65f0bff); /* retaa */
	return matches(word, 0xffdff81f, 0xd61f081f) || matches(word, 0xffdff800, 0xd71f0800);
}

static bool decode_branch(struct instruction *instruction, uint32_t word)
{
	if (matches(word, 0x7c000000, 0x14000000)) {
		instruction->flow = word >> 31 ? FLOW_CALL : FLOW_JUMP;
		instruction->target = instruction->pc + signed_field(word, 0, 26) * 4;
	} else if (matches(word, 0x7c000000, 0x34000000) || is_flag_branch(word)) {
		instruction->flow = FLOW_CONDITIONAL;
		instruction->target =
			instruction->pc + signed_field(word, 5, displacement_width(word)) * 4;
		mention(instruction, is_flag_branch(word) ? 0 : RD);
	} else if (word >> 24 == 0xd4) {
		instruction->flow = matches(word, 0xffe0001f, SVC) ? FLOW_SYSCALL : FLOW_TRAP;
	} else if (word >> 24 == 0xd5) {
		decode_system(instruction, word);
	} else {
		return decode_indirect(instruction, word);
	}
	return true;
}

static void decode_ordered(struct instruction *instruction, uint32_t word)
{
	bool loads = field(word, 22, 1), plain = field(word, 23, 1);

	mention(instruction, RD | RA | RM);
	load_or_store(instruction, loads);
	if (field(word, 21, 1) && (plain || !(word >> 31))) { /* cas and casp */
		load_and_store(instruction);
		mention_pairs(instruction, plain ? 0 : RD | RM);
	} else if (!plain) {
		instruction->shape.form = loads ? FORM_LOAD_EXCLUSIVE : FORM_STORE_EXCLUSIVE;
	}
}

/* Unscaled acquires and releases, memory copies, tags, and 128-bit atomics. */
static void decode_extended_access(struct instruction *instruction, uint32_t word)
{
	uint32_t operation = field(word, 22, 2), variant = field(word, 10, 2);

	mention(instruction, RD | RM);
	if (!field(word, 21, 1)) {
		load_or_store(instruction, variant == 1 ? operation != 3 : operation != 0);
		instruction->stores |= variant == 1;
	} else if (word >> 30 == 3) {
		load_or_store(instruction, variant == 0 && operation & 1);
	} else {
		load_and_store(instruction);
		mention_pairs(instruction, RD | RM);
	}
}

static void decode_single_access(struct instruction *instruction, uint32_t word, bool vector)
{
	uint32_t operation = field(word, 22, 2), atomic = field(word, 12, 4);
	bool has_register = matches(word, 0x01200000, 0x00200000);

	mention(instruction, (vector ? 0 : RD) | (has_register ? RM : 0));
	if (has_register && field(word, 10, 1)) { /* ldraa */
		instruction->loads = true;
	} else if (has_register && !field(word, 11, 1)) {
		instruction->loads = atomic <= 8 || atomic >= 12;
		instruction->stores = atomic < 12;
		if (atomic > 8 && atomic != 12) /* ld64b and st64b */
			instruction->shape.mentions |= 0xffU << field(word, 0, 5);
	} else if (vector) {
		load_or_store(instruction, operation & 1);
	} else if (word >> 30 != 3 || operation != 2) { /* not a prefetch */
		load_or_store(instruction, operation);
	}
}

static void decode_access(struct instruction *instruction, uint32_t word)
{
	bool vector = field(word, 26, 1);

	if (matches(word, 0x3b000000, 0x18000000)) {
		instruction->target = instruction->pc + signed_field(word, 5, 19) * 4;
		instruction->loads = word >> 30 != 3;
		if (instruction->loads || !vector)
			instruction->shape.form = instruction->loads ? FORM_LITERAL : FORM_NOP;
		return;
	}
	mention(instruction, RN);
	switch (field(word, 28, 2)) {
	case 0:
		if (!vector) {
			decode_ordered(instruction, word);
			break;
		}
		mention(instruction, RM);
		load_or_store(instruction, field(word, 22, 1));
		break;
	case 1:
		decode_extended_access(instruction, word);
		break;
	case 2:
		mention(instruction, vector ? 0 : RD | RA);
		load_or_store(instruction, field(word, 22, 1));
		break;
	default:
		decode_single_access(instruction, word, vector);
	}
}

static bool is_scalable_prefetch(uint32_t word)
{
	return matches(word, 0xffc08010, 0x85c00000) || matches(word, 0xbfa08010, 0x84200000) ||
	       matches(word, 0xbe60e010, 0x8400e000) || matches(word, 0xfe60e010, 0x8400c000) ||
	       matches(word, 0xffe08010, 0xc4608000);
}

static void decode_scalable(struct instruction *instruction, uint32_t word, int extension)
{
	use_extension(extension);
	mention(instruction, RD | RN | RM);
	if (extension == SVE_BIT && word >> 31 && !is_scalable_prefetch(word))
		load_or_store(instruction, word >> 29 != 7);
	else if (extension == SME_BIT && (word >> 29 == 7 || word >> 29 == 5))
		load_or_store(instruction, !field(word, 21, 1));
}

static bool moves_between_register_files(uint32_t word)
{
	return matches(word, 0x5f200000, 0x1e000000) || matches(word, 0x5f20fc00, 0x1e200000) ||
	       matches(word, 0x9fe08400, 0x0e000400);
}

bool isa_decode(struct instruction *instruction, uintptr_t pc, size_t available)
{
	if (available < ISA_INSTRUCTION_SIZE || pc % ISA_INSTRUCTION_SIZE)
		return false;
	uint32_t word = *(const volatile uint32_t *)pc, group = field(word, 25, 4);

	__builtin_memcpy(instruction->bytes, &word, sizeof(word));
	instruction->pc = pc;
	instruction->target = 0;
	instruction->length = ISA_INSTRUCTION_SIZE;
	instruction->flow = FLOW_NEXT;
	instruction->loads = instruction->stores = instruction->repeats = false;
	instruction->shape = (struct isa_shape){ .word = word };
	/* These sign or check a return address by their own address, which would be the cache's. */
	if (matches(word, 0xffffc000, 0xdac18000) || matches(word, 0xff80001f, 0xf380001f))
		return false;
	instruction->uses_shadow_stack = word == SHADOW_STACK_PUSH || word == SHADOW_STACK_POP;
	if ((group & 14) == 10)
		return decode_branch(instruction, word);
	if ((group & 14) == 8)
		decode_immediate(instruction, word);
	else if ((group & 5) == 4)
		decode_access(instruction, word);
	else if ((group & 7) == 5)
		mention(instruction, field(word, 24, 5) == 0x1b ? RD | RN | RM | RA : RD | RN | RM);
	else if ((group & 7) == 7)
		mention(instruction, moves_between_register_files(word) ? RD | RN : 0);
	else if (group == 2 || (group == 0 && word >> 31))
		decode_scalable(instruction, word, group ? SVE_BIT : SME_BIT);
	else
		instruction->flow = FLOW_TRAP; /* udf, or unallocated */
	return true;
}

void isa_decode_end(void)
{
}
