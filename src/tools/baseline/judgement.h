/* The inside of a judgement, for the files that fill it in. */
#ifndef TOOLS_BASELINE_JUDGEMENT_H
#define TOOLS_BASELINE_JUDGEMENT_H

#include "base/digits.h"
#include "tools/baseline/cost.h"

/* A lack of memory is remembered, and then spoils the whole judgement at its end. */
struct judgement {
	struct steady_judgement public;
	struct steady_rules rules; /* only while it is being made */
	struct steady_error error;
	ARRAY(struct steady_event_change *) events;
	ARRAY(struct steady_culprit *) culprits;
	ARRAY(struct steady_change) functions;
	ARRAY(const char *) notes;
	ARRAY(void *) allocations;
	bool out_of_memory;
};

/* Return: a judgement that has passed so far, unless @rules are bad; or NULL. */
struct judgement *judgement_begin(const char *name, struct steady_cost *before,
				  struct steady_cost *after, const struct steady_rules *rules);
/* Return: the finished judgement, or NULL if memory ran out. @judgement may be NULL. */
struct steady_judgement *judgement_end(struct judgement *judgement);

/* Return: a copy of @size bytes that lasts as long as @judgement, or NULL. */
void *judgement_copy(struct judgement *judgement, const void *data, size_t size);
/* The same for a text, but "" for lack of memory. */
const char *judgement_text(struct judgement *judgement, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
#define judgement_note(judgement, ...) \
	((judgement)->out_of_memory |= \
	 !array_append(&(judgement)->notes, judgement_text(judgement, __VA_ARGS__)))

/* Give no verdict, for the reason in @judgement->error. */
void judgement_refuse(struct judgement *judgement);
/* The same, with recording again as the remedy. */
void judgement_ask_to_record(struct judgement *judgement, const char *what);
static inline bool judgement_is_refused(const struct judgement *judgement)
{
	return judgement->public.outcome == STEADY_GATE_UNDECIDED;
}

/* Return: a figure for one iteration, with decimals only if it is small and has any. */
struct digits amount_text(double amount);

/* In comparable.c. */

/* Return: whether the two sides were both measured, and in the same way. If not, refuse. */
bool judge_comparable(struct judgement *judgement);
/* Return: whether the later side has a full count of each event that the rules name. */
bool judge_named_events(struct judgement *judgement);

/* In judge.c. */

/* Fill in the outcome, events, notes and culprits from two sides that are comparable. */
void judge_sides(struct judgement *judgement);
/* List the events of the one side that there is. */
void judge_alone(struct judgement *judgement);

/* In alignment.c. */

/* Return: how many of one iteration's added instructions may be due to where its buffers now lie.
 */
double alignment_rise(struct judgement *judgement);

/* In culprits.c. */

/* List the functions whose instructions changed, and with @event, the culprits of its rise. */
void culprits_find(struct judgement *judgement, const struct steady_event_change *event);

#endif
