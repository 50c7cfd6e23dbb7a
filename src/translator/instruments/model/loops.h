/*
 * A loop can go no faster than its longest chain of instructions in which each iteration waits for
 * the one before. This finds that chain from the loop's code, when its last branch is translated.
 */
#ifndef TRANSLATOR_INSTRUMENTS_MODEL_LOOPS_H
#define TRANSLATOR_INSTRUMENTS_MODEL_LOOPS_H

#include "translator/instruments/model/reference_cpu.h"

#define CHASERS 4096

struct area;
struct snapshot;

/* Return: the cycles that an iteration waits beyond its other costs; 0 unless the loop is simple.
 */
unsigned loops_analyse(const struct instruction *branch, const struct area *area);
void loops_snapshot(struct snapshot *snapshot);

extern HIDDEN uint32_t loops_chasers[CHASERS];

/* Whether the load at @pc takes its address from its own last result, as in a walk of a list. */
static inline bool loops_chases_pointer(uint32_t pc)
{
	return loops_chasers[pc % CHASERS] == pc;
}

#endif
