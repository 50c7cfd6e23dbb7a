#include "translator/instruments/guests.h"

#include "translator/instruments/profiled_thread.h"

#define THREADS_BEFORE_GUESTS 16
#define MOST_RECORDS 250000 /* about two million instructions */

/* What a guest puts down while it is in the room. Its pages stay untouched until it moves out. */
struct belongings {
	uint32_t owner;
	struct model_core *core;
	struct recent recent;
};

static bool furnish(struct guest_room *room, const struct profiler *profiler)
{
	if (profiler->machine && !room->core) {
		room->core = memory_allocate(sizeof(*room->core));
		if (!room->core)
			return false;
		model_start(room->core, profiler->machine, profiler->tree);
	}
	return room->recent.runs || recent_init(&room->recent);
}

/* Return: false if the thread has moved out instead. */
static bool enter(struct profiled_thread *profiled, struct belongings *own)
{
	struct guest_room *room = &profiled->profiler->room;

	if (profiled->guest.records < MOST_RECORDS && SWAP_IF(room->taken, false, true)) {
		if (furnish(room, profiled->profiler)) {
			*own = (struct belongings){ profiled->owner, profiled->core,
						    profiled->recent };
			profiled->owner = GUESTS_OWNER;
			profiled->core = room->core;
			profiled->recent = room->recent;
			if (room->core)
				model_switch_in(room->core, &profiled->guest.model);
			return true;
		}
		STORE(room->taken, false);
	}
	guest_settle(profiled);
	if (profiled->core)
		model_switch_in(profiled->core, &profiled->guest.model);
	return false;
}

static void leave(struct profiled_thread *profiled, const struct belongings *own)
{
	struct guest_room *room = &profiled->profiler->room;

	if (room->core)
		model_switch_out(room->core, &profiled->guest.model);
	room->recent = profiled->recent;
	profiled->owner = own->owner;
	profiled->core = own->core;
	profiled->recent = own->recent;
	STORE(room->taken, false);
}

static void read_as_guest(struct log_reader *reader, struct thread *thread,
			  const struct batch *batch)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct belongings own;
	bool in_room = enter(profiled, &own);

	profiled->guest.records += batch->end - batch->records;
	profiled_thread_read(reader, thread, batch);
	if (in_room)
		leave(profiled, &own);
}

static void notice_as_guest(struct log_reader *reader, struct thread *thread, enum log_event event,
			    uintptr_t value)
{
	struct profiled_thread *profiled = (struct profiled_thread *)reader;
	struct belongings own;
	bool in_room = enter(profiled, &own);

	profiled_thread_notice(reader, thread, event, value);
	if (in_room)
		leave(profiled, &own);
}

bool guest_admit(struct profiled_thread *profiled)
{
	if (FETCH_ADD(profiled->profiler->room.arrivals, 1) < THREADS_BEFORE_GUESTS)
		return false;
	profiled->reader.read = read_as_guest;
	profiled->reader.notice = notice_as_guest;
	return true;
}

void guest_settle(struct profiled_thread *profiled)
{
	profiled->reader.read = profiled_thread_read;
	profiled->reader.notice = profiled_thread_notice;
	if (profiled->core)
		model_start(profiled->core, profiled->profiler->machine, profiled->profiler->tree);
}

void guest_room_forget(struct guest_room *room)
{
	if (!room->taken)
		guest_room_free(room);
	*room = (struct guest_room){ 0 };
}

void guest_room_free(struct guest_room *room)
{
	memory_free(room->core, sizeof(*room->core));
	recent_free(&room->recent);
}
