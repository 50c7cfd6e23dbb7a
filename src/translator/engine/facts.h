/* What models of a CPU need to know of an instruction, in terms that suit any instruction set. */
#ifndef TRANSLATOR_ENGINE_FACTS_H
#define TRANSLATOR_ENGINE_FACTS_H

#include "translator/engine/sys.h"

#define LINE_SIZE 64
#define MOST_ACCESSES 8 /* that one path records */

/* Registers are bits of a mask: the general ones by their numbers, and then these. */
#define FIRST_VECTOR_REGISTER 32
#define FLAGS_REGISTER 63
#define REGISTER_COUNT 64
#define ABSENT_REGISTER 0xff

/* The kinds of work that take different times. */
enum work {
	WORK_SIMPLE,
	WORK_MOVE, /* a copy, a load or a store, and nothing else */
	WORK_MULTIPLY,
	WORK_FLOAT_ADD,
	WORK_FLOAT_MULTIPLY, /* also fused with an addition, and conversions */
	WORK_DIVIDE,
	WORK_WIDE_DIVIDE, /* of 64 bits */
	WORK_FLOAT_DIVIDE,
	WORK_SQUARE_ROOT,
	WORK_ATOMIC, /* also a full barrier */
	WORK_GATHER,
	WORK_STRING,	/* a repeated string instruction, before its first repetition */
	WORK_MICROCODE, /* such as reading the time stamp, or a sine */
	WORK_KINDS
};

/* Memory that an instruction touches: @size bytes at base + index * scale + displacement. */
struct access {
	int64_t displacement;
	uint8_t base, index; /* general registers, or ABSENT_REGISTER */
	uint8_t scaling; /* of the index, and any narrowing, in the instruction set's own terms */
	uint8_t size;
};

/* A string instruction or a gather, whose addresses come from captured registers (paths.h). */
struct elements {
	uint8_t size;
	bool reads_source, uses_destination; /* strings */
	uint8_t count, index_size, scale;    /* gathers */
};

struct facts {
	uint64_t reads, writes;
	uint64_t addresses; /* the registers that it reads to make addresses, which @reads omits */
	uint64_t steps;	    /* the bases that it moves on by itself, which @writes omits */
	struct access accesses[2];
	uint8_t access_count;
	uint8_t work;
	int8_t stack_change; /* of a push or pop, which @writes then omits */
	bool hidden_access;  /* it touches memory in a way that cannot be recorded */
	struct elements elements;
};

/* An access that translated code records, just before one of its block's instructions. */
struct recorded_access {
	struct access access;
	uint8_t instruction;
};

struct access_plan {
	unsigned count;
	struct recorded_access accesses[MOST_ACCESSES];
};

struct instruction;

/*
 * Choose the accesses to record for up to @count instructions, and at most @room of them.
 * Return: how many of the instructions that covers, which is at least one if @room is 2.
 */
unsigned accesses_plan(struct access_plan *plan, const struct instruction *first, unsigned count,
		       unsigned room);

#endif
