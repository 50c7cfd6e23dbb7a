/*
 * A program may have a thousand threads that each do little. So all but the first few begin as
 * guests, which share one root in the tree, one core of the model and one table of recent runs.
 * A guest moves out when it has done much work, or finds another in the room. The second never
 * happens while threads take turns, so a stable run still repeats.
 */
#ifndef TRANSLATOR_INSTRUMENTS_GUESTS_H
#define TRANSLATOR_INSTRUMENTS_GUESTS_H

#include "translator/instruments/model/model.h"
#include "translator/instruments/recent.h"

struct profiled_thread;

/* Starts zeroed. */
struct guest_room {
	bool taken;
	uint32_t arrivals;	 /* of new threads, guests or not */
	struct model_core *core; /* NULL unless a model is wanted */
	struct recent recent;
};

struct guest {
	uint32_t records; /* that it has read */
	struct model_thread model;
};

/* Make a new thread a guest, unless it is among the first. Return: whether it is one now. */
bool guest_admit(struct profiled_thread *profiled);
/* The thread is no guest from now on, and starts afresh on its own core. */
void guest_settle(struct profiled_thread *profiled);
/* In the child of a fork, where a thread that is gone may have left the room in any state. */
void guest_room_forget(struct guest_room *room);
void guest_room_free(struct guest_room *room);

#endif
