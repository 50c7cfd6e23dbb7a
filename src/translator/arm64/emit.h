/*
 * The use of x17. When only instructions are counted it holds their total from block to block, so
 * that a block needs just an add and a store. Anything may take it, at the price of a reload.
 */
#ifndef TRANSLATOR_ARM64_EMIT_H
#define TRANSLATOR_ARM64_EMIT_H

#include "encode.h"

/* What holds at the cursor, beside the mark. It lasts from one block of a trace to the next. */
extern HIDDEN struct emitter {
	bool holds_total;
	bool block_counted;
	unsigned state;
	const struct instruction *store; /* that ends the exclusive sequence which is open */
	uint32_t *skip;			 /* the last conditional branch, and where it goes */
	const uint8_t *skipped_to;
} emitter;

static inline void set_state(struct builder *builder, unsigned state)
{
	builder_set_state(builder, emitter.state = state);
}

/* registers.c */
/* Give the program those of x17 and x18 that are among @mentions. */
void show_registers(struct builder *builder, uint32_t mentions);
void hide_registers(struct builder *builder);
void put_total_reload(struct builder *builder);
/* x15 and x16, while nothing is shown. */
#define FIRST_OF_PAIR 15
#define BORROWED_PAIR (BORROWED | BORROWED_NEXT | FIRST_OF_PAIR)
void borrow_pair(struct builder *builder);
void give_back_pair(struct builder *builder);

/* count.c */
/* Reload the total if the next block needs that. */
void put_total(struct builder *builder);
bool total_is_ready(void);
/* Make the additions that were put off, and those of the present block if it has not had them. */
void put_counting(struct builder *builder);
/* Retire an instruction. If it is the last of a block that is not yet counted, that is put off. */
void retire(struct builder *builder);
/* Make the additions that @state says were put off, for blocks that come before @next. */
void make_owed_additions(struct thread *thread, const struct block *next, unsigned state);

/* record.c */
/* Write a record of @path at the log's cursor, which is in x17. */
void put_record(struct builder *builder, uint32_t path);
/* Record the addresses that the block's instruction @index is to use. */
void put_addresses(struct builder *builder, unsigned index);
/* Complete the block's record, which has been added, just before its last instruction. */
void put_captures(struct builder *builder);

/* countdown.c: if @branch, which is being taken, counts towards the end of a turn, test for that.
 */
void put_countdown(struct builder *builder, const struct instruction *branch);

/* block.c and branch.c */
void put_instruction(struct builder *builder, const struct instruction *instruction);
void put_branch(struct builder *builder, const struct instruction *instruction);

#endif
