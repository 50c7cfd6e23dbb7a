/* The body of a block: the program's instructions, after the additions that count them. */
#include "emit.h"
#include "translator/engine/isa.h"

/* The most instructions for which the architecture assures progress. */
#define LONGEST_SEQUENCE 32
#define MOST_REGISTERS_IN_SEQUENCE 17

/* Return: where to make a value for @reg, which put_result() then delivers. */
static int result_register(struct builder *builder, uint32_t reg)
{
	hide_registers(builder);
	if (!(STOLEN >> reg & 1))
		return (int)reg;
	emitter.holds_total = false;
	return SCRATCH;
}

static void put_result(struct builder *builder, uint32_t reg)
{
	if (STOLEN >> reg & 1)
		put_thread_access(builder, OP_STORE, SCRATCH, SAVED(reg));
}

static void put_literal_load(struct builder *builder, const struct instruction *instruction)
{
	/* ldr w, x and sw; then s, d and q */
	static const uint32_t opcodes[2][3] = { { 0xb9400000, 0xf9400000, 0xb9800000 },
						{ 0xbd400000, 0xfd400000, 0x3dc00000 } };
	uint32_t word = instruction->shape.word, reg = field(word, 0, 5);
	bool vector = field(word, 26, 1);

	put_constant(builder, result_register(builder, SCRATCH), instruction->target);
	put_access(builder, opcodes[vector][word >> 30],
		   vector ? (int)reg : result_register(builder, reg), SCRATCH, 0);
	if (!vector)
		put_result(builder, reg);
}

void put_instruction(struct builder *builder, const struct instruction *instruction)
{
	const struct isa_shape *shape = &instruction->shape;
	uint32_t reg = field(shape->word, 0, 5);

	if (instruction->flow != FLOW_NEXT && instruction->flow != FLOW_TRAP) {
		put_branch(builder, instruction);
		return;
	}
	if (shape->form == FORM_LITERAL) {
		put_literal_load(builder, instruction);
	} else if (shape->form == FORM_CONSTANT && reg != ZERO) {
		put_constant(builder, result_register(builder, reg), instruction->target);
		put_result(builder, reg);
	} else if (shape->form < FORM_NOP) {
		show_registers(builder, shape->mentions);
		put(builder, shape->word);
	}
	retire(builder);
}

/*
 * A store between an exclusive load and its store may make that fail every time. So up to the
 * store, if it lies straight ahead, nothing is counted and no register is swapped.
 */
static void open_sequence(struct builder *builder, const struct instruction *first)
{
	uint32_t mentions = 0;

	for (const struct instruction *at = first;
	     at <= builder->last && at < first + LONGEST_SEQUENCE; at++) {
		mentions |= at->shape.mentions;
		if (at->flow > FLOW_CONDITIONAL || at->shape.form > FORM_NOP ||
		    bits_set(mentions) > MOST_REGISTERS_IN_SEQUENCE)
			return;
		if (at->shape.form == FORM_STORE_EXCLUSIVE) {
			show_registers(builder, mentions);
			emitter.store = at;
			return;
		}
	}
}

/* The block has a store whose load came in another trace. */
static bool starts_within_sequence(const struct instruction *at, const struct instruction *end)
{
	while (at < end && at->shape.form != FORM_LOAD_EXCLUSIVE)
		if (at++->shape.form == FORM_STORE_EXCLUSIVE)
			return true;
	return false;
}

void isa_emit_block(struct builder *builder, const struct instruction *first)
{
	const struct instruction *end = first + builder->block->count;

	emitter.block_counted = false;
	if (!emitter.store && starts_within_sequence(first, end))
		open_sequence(builder, first);
	if (!emitter.store)
		put_counting(builder);
	for (const struct instruction *at = first; at < end; at++) {
		if (!emitter.store)
			put_addresses(builder, at - first);
		if (!emitter.store && at == end - 1)
			put_captures(builder);
		if (!emitter.store && at->shape.form == FORM_LOAD_EXCLUSIVE)
			open_sequence(builder, at);
		put_instruction(builder, at);
		if (at == emitter.store) {
			emitter.store = NULL;
			put_counting(builder);
		}
	}
	if (emitter.state / OWED + MOST_ADDITIONS > MOST_OWED)
		emitter.store = NULL;
	if (!emitter.store)
		put_counting(builder);
}
