#include "translator/engine/ledger.h"

#include "translator/engine/text.h"

#define SWEEP_INTERVAL 64

enum {
	FREE,
	TAKEN,
	BEING_SWEPT
};

void ledger_note_escape(struct ledger *ledger, const struct thread *thread, enum escape escape)
{
	if (!SWAP_IF(ledger->escape, ESCAPE_NONE, escape))
		return;
	ledger->escaped_pid = ledger->slots[ledger_slot_of(ledger, thread)].pid;
	text_copy(ledger->escaped_program, thread->run.program, PROGRAM_NAME_SIZE);
}

void ledger_total(const struct ledger *ledger, uint64_t counts[TRANSLATOR_EVENT_COUNT])
{
	uint64_t own[TRANSLATOR_EVENT_COUNT];

	bytes_fill(counts, 0, sizeof(own));
	for (size_t i = 0; i < LOAD(ledger->slot_count); i++) {
		counters_total(&ledger_thread(ledger, i)->counters, own);
		counts_add(counts, own);
	}
}

static void finish_row(struct ledger *ledger, struct ledger_slot *slot, const uint64_t *now)
{
	if (!slot->row)
		return;
	struct row *row = &ledger_rows(ledger)[slot->row - 1];

	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		row->counts[event] = now[event] - row->counts[event];
	row->finished = true;
	slot->row = 0;
}

void ledger_begin_row(struct ledger *ledger, struct thread *thread)
{
	size_t index = ledger_slot_of(ledger, thread);
	struct ledger_slot *slot = &ledger->slots[index];
	struct row row = { .pid = slot->pid, .tid = slot->tid, .slot = index };

	if (!ledger->request.rows)
		return;
	counters_total(&thread->counters, row.counts);
	finish_row(ledger, slot, row.counts);
	uint32_t number = FETCH_ADD(ledger->row_count, 1);

	if (number >= LEDGER_ROWS) {
		ledger_note_escape(ledger, thread, ESCAPE_TOO_MANY_THREADS);
		return;
	}
	text_copy(row.program, thread->run.program, sizeof(row.program));
	ledger_rows(ledger)[number] = row;
	slot->row = number + 1;
}

void ledger_note_kill(struct ledger *ledger, int pid, uint32_t space)
{
	for (size_t i = 0; i < LOAD(ledger->slot_count); i++) {
		struct ledger_slot *slot = &ledger->slots[i];

		if (LOAD(slot->tid) && slot->space == space &&
		    (pid > 0 ? slot->pid == pid : sys(SYS_getpgid, slot->pid) == -(long)pid))
			slot->killed = true;
	}
}

enum escape ledger_escape(const struct ledger *ledger, const struct thread *thread)
{
	bool killed = ledger->slots[ledger_slot_of(ledger, thread)].killed;

	return killed && thread->escape == ESCAPE_NOT_STARTED ? ESCAPE_NONE : thread->escape;
}

void ledger_release(struct ledger *ledger, struct thread *thread)
{
	struct ledger_slot *slot = &ledger->slots[ledger_slot_of(ledger, thread)];
	uint64_t now[TRANSLATOR_EVENT_COUNT];

	if (ledger_escape(ledger, thread))
		ledger_note_escape(ledger, thread, thread->escape);
	thread->escape = ESCAPE_NONE;
	if (slot->row) {
		counters_total(&thread->counters, now);
		finish_row(ledger, slot, now);
	}
	slot->tid = 0;
	slot->killed = false;
	STORE(slot->taken, FREE);
}

/* An exec gives a thread its process's number, some time before the launcher records that. */
static bool is_gone(const struct ledger *ledger, size_t index, int tid)
{
	int pid = ledger->slots[index].pid;

	return task_is_gone(pid, tid) &&
	       (LOAD(ledger_thread(ledger, index)->escape) != ESCAPE_NOT_STARTED ||
		task_is_gone(pid, pid));
}

/* A thread that is killed, by a signal or by another's exit or exec, leaves its slot taken. */
static void sweep(struct ledger *ledger, uint32_t space)
{
	for (size_t i = 0; i < LOAD(ledger->slot_count); i++) {
		struct ledger_slot *slot = &ledger->slots[i];
		int tid = LOAD(slot->tid);

		if (!tid || slot->space != space || !is_gone(ledger, i, tid) ||
		    !SWAP_IF(slot->taken, TAKEN, BEING_SWEPT))
			continue;
		if (LOAD(slot->tid) == tid)
			ledger_release(ledger, ledger_thread(ledger, i));
		else
			SWAP_IF(slot->taken, BEING_SWEPT, TAKEN);
	}
}

struct thread *ledger_take(struct ledger *ledger, uint32_t space)
{
	for (bool swept = false;;) {
		uint32_t count = LOAD(ledger->slot_count);

		for (size_t i = 0; i < count; i++)
			if (LOAD(ledger->slots[i].taken) == FREE &&
			    SWAP_IF(ledger->slots[i].taken, FREE, TAKEN))
				return ledger_thread(ledger, i);
		if (!swept && count % SWEEP_INTERVAL == 0) {
			sweep(ledger, space);
			swept = true;
		} else if (count == LEDGER_SLOTS) {
			return NULL;
		} else {
			SWAP_IF(ledger->slot_count, count, count + 1);
		}
	}
}

void ledger_claim(struct ledger *ledger, struct thread *thread, uint32_t space)
{
	struct ledger_slot *slot = &ledger->slots[ledger_slot_of(ledger, thread)];

	STORE(slot->tid, 0);
	slot->space = space;
	slot->pid = (int)sys(SYS_getpid);
	STORE(slot->tid, (int)sys(SYS_gettid));
}
