/* The few instructions that the emitter writes, and the states that it leaves for isa_recover(). */
#ifndef TRANSLATOR_ARM64_ENCODE_H
#define TRANSLATOR_ARM64_ENCODE_H

#include "cpu.h"
#include "translator/engine/builder.h"

#define NOP 0xd503201f
#define SVC 0xd4000001
#define OP_BRANCH 0x14000000
#define OP_CBNZ 0xb5000000
#define OP_ADD 0x91000000
#define OP_SUB 0xd1000000
#define SHIFTED_BY_12 (1 << 22) /* the constant of either of those */
#define OP_EOR 0xca000000
#define OP_MOVZ 0xd2800000
#define OP_MOVK 0xf2800000
#define OP_LOAD 0xf9400000
#define OP_STORE 0xf9000000
#define OP_LOAD_PAIR 0xa9400000
#define OP_STORE_PAIR 0xa9000000
#define OP_LOAD_LITERAL 0x58000000
#define ADRP_PAGE 4096L /* whatever the size of the kernel's pages */

#define STOLEN (1U << SCRATCH | 1U << THREAD)
#define TOTAL offsetof(struct thread, counters.direct[TRANSLATOR_INSTRUCTIONS])

enum {
	BORROWED_REGISTER = 31,
	BORROWED = 1 << 5,	/* that register is in SPILL_BORROWED */
	BORROWED_NEXT = 1 << 6, /* and the one after it too */
	SHOWN_SCRATCH = 1 << 7, /* x17 is the program's */
	SHOWN_THREAD = 1 << 8,	/* x18 is, and the borrowed register points at the thread */
	AT_TARGET = 1 << 9,	/* x30 is the program's pc, and its own x30 is in the context */
	OWED = 1 << 10,		/* times the number of additions that have been put off */
	MOST_OWED = 31,
};

static inline uint32_t field(uint32_t word, int low, int width)
{
	return word >> low & ((1U << width) - 1);
}

static inline int64_t signed_field(uint32_t word, int low, int width)
{
	return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

static inline bool matches(uint32_t word, uint32_t mask, uint32_t value)
{
	return (word & mask) == value;
}

static inline bool is_flag_branch(uint32_t word)
{
	return word >> 24 == 0x54;
}

/* Of a conditional branch. */
static inline int displacement_width(uint32_t word)
{
	return field(word, 25, 1) ? 14 : 19;
}

static inline uint32_t branch_word(intptr_t distance)
{
	return OP_BRANCH | field(distance >> 2, 0, 26);
}

static inline void put(struct builder *builder, uint32_t word)
{
	*(uint32_t *)builder->cursor = word;
	builder->cursor += sizeof(word);
}

static inline void put_quad(struct builder *builder, uint64_t value)
{
	put(builder, value);
	put(builder, value >> 32);
}

/* For literal loads, cbnz and adr. */
static inline void put_relative(struct builder *builder, uint32_t opcode, int reg,
				uintptr_t address)
{
	put(builder, opcode | field((address - builder_address(builder)) >> 2, 0, 19) << 5 | reg);
}

static inline void put_arithmetic(struct builder *builder, uint32_t opcode, int reg,
				  uint32_t amount)
{
	put(builder, opcode | amount << 10 | reg << 5 | reg);
}

static inline void put_move(struct builder *builder, int to, int from)
{
	put(builder, 0xaa0003e0 | from << 16 | to);
}

static inline void put_access(struct builder *builder, uint32_t opcode, int reg, int base,
			      size_t offset)
{
	put(builder, opcode | offset / 8 << 10 | base << 5 | reg);
}

static inline void put_thread_access(struct builder *builder, uint32_t opcode, int reg,
				     size_t offset)
{
	put_access(builder, opcode, reg, THREAD, offset);
}

/* For @reg and the register after it. */
static inline void put_pair_access(struct builder *builder, uint32_t opcode, int reg, int base,
				   size_t offset)
{
	put(builder, opcode | offset / 8 << 15 | (reg + 1) << 10 | base << 5 | reg);
}

static inline void put_wide_move(struct builder *builder, uint32_t opcode, int reg, uint64_t value,
				 int part)
{
	put(builder, opcode | part << 21 | (uint16_t)(value >> 16 * part) << 5 | reg);
}

/* Return: false, having written nothing, if adrp does not reach @address. */
static inline bool put_page(struct builder *builder, int reg, uintptr_t address)
{
	intptr_t pages = (intptr_t)(address / ADRP_PAGE - builder_address(builder) / ADRP_PAGE);

	if (pages < -(1 << 20) || pages >= 1 << 20)
		return false;
	put(builder, 0x90000000 | field(pages, 0, 2) << 29 | field(pages, 2, 19) << 5 | reg);
	return true;
}

static inline void put_constant(struct builder *builder, int reg, uint64_t value)
{
	if (put_page(builder, reg, value)) {
		if (value % ADRP_PAGE)
			put_arithmetic(builder, OP_ADD, reg, value % ADRP_PAGE);
		return;
	}
	put_wide_move(builder, OP_MOVZ, reg, value, 0);
	for (int part = 1; part < 4; part++)
		if ((uint16_t)(value >> 16 * part))
			put_wide_move(builder, OP_MOVK, reg, value, part);
}

static inline void put_jump_to_scratch(struct builder *builder)
{
	put(builder, 0xd61f0000 | SCRATCH << 5);
}

/* Jump to the address in one of the chunk's records. */
static inline void put_jump_through(struct builder *builder, const uintptr_t *record)
{
	put_page(builder, SCRATCH, chunk_address(record));
	put_access(builder, OP_LOAD, SCRATCH, SCRATCH, chunk_address(record) % ADRP_PAGE);
	put_jump_to_scratch(builder);
}

/* isa_link() replaces the word. */
static inline void put_exit(struct builder *builder, enum exit_kind kind, uintptr_t target)
{
	builder_exit(builder, kind, target);
	put(builder, 0);
}

#endif
