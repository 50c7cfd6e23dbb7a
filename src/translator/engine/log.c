#include "translator/engine/log.h"

#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/sites.h"
#include "translator/engine/stacks.h"

#define RECORDS_SIZE (LOG_RECORDS * sizeof(union record))
/*
 * A thread has few records at first, so that a thousand small ones touch little memory. Those lie
 * between the log's own fields and the addresses. The full array ends one LOG_ALIGNMENT lower.
 */
#define FIRST_RECORDS 128
#define FILLINGS_BEFORE_GROWTH 1024
#define OVERRUN 256 /* bytes of records beyond the end */
#define ADDRESSES_SIZE ((RECORDS_SIZE + OVERRUN) * MOST_ACCESSES)
#define LOG_SIZE (2 * LOG_ALIGNMENT + RECORDS_SIZE + OVERRUN + ADDRESSES_SIZE)

_Static_assert(RECORDS_SIZE < LOG_ALIGNMENT - OVERRUN,
	       "the test for room must pass within the log");

bool log_add_features(unsigned features)
{
	if (!(features & ~engine.log))
		return true;
	if (!engine.sites) {
		engine.sites = memory_allocate(sizeof(*engine.sites));
		if (!engine.sites)
			return false;
		areas_forget(0, UINTPTR_MAX); /* so that they are found again, with their names */
	}
	engine.log |= features;
	cache_flush();
	return true;
}

struct log *log_of(struct thread *thread)
{
	char *memory = thread->stack->log ? NULL : memory_allocate(LOG_SIZE);

	if (!memory)
		return thread->stack->log;
	uintptr_t end = align_up((uintptr_t)memory + RECORDS_SIZE, LOG_ALIGNMENT) + LOG_ALIGNMENT;
	struct log *log = (struct log *)((union record *)end - FIRST_RECORDS) - 1;

	log->addresses = (uint64_t *)(end + OVERRUN);
	return thread->stack->log = log;
}

static void hand_over(struct thread *thread, const struct batch *batch)
{
	for (struct log_reader *reader = thread->stack->log->readers; reader; reader = reader->next)
		reader->read(reader, thread, batch);
}

/* A log that is being watched starts with room for only @paths_if_watched. */
static void restart(struct thread *thread, size_t paths_if_watched)
{
	struct log *log = thread->stack->log;
	union record *end = (union record *)(log + 1) + FIRST_RECORDS;
	size_t room = FIRST_RECORDS;

	if (log->fillings >= FILLINGS_BEFORE_GROWTH) {
		end -= LOG_ALIGNMENT / sizeof(*end);
		room = LOG_RECORDS;
	}
	log->first = end - (log->watched ? paths_if_watched : room);
	thread->log_cursor = log->first;
	thread->address_cursor = log->addresses;
}

void log_flush(struct thread *thread)
{
	const struct log *log = thread->stack->log;

	if (!thread->log_cursor || thread->log_cursor == log->first)
		return;
	struct batch batch = { LOAD(paths), log->first, thread->log_cursor, log->addresses };

	restart(thread, 0);
	hand_over(thread, &batch);
}

void log_notify(struct thread *thread, enum log_event event, uintptr_t value)
{
	if (!thread->log_cursor)
		return;
	log_flush(thread);
	for (struct log_reader *reader = thread->stack->log->readers; reader; reader = reader->next)
		reader->notice(reader, thread, event, value);
	restart(thread, event == LOG_PAUSED);
}

bool log_make_room(struct thread *thread)
{
	struct log *log = log_of(thread);

	if (!log)
		return false;
	log_flush(thread);
	log->fillings = thread->log_cursor ? log->fillings + 1 : 0;
	log->watched = false;
	restart(thread, 0);
	log_notify(thread, LOG_PAUSED, 0);
	return true;
}

void log_watch(struct thread *thread)
{
	log_flush(thread);
	thread->stack->log->watched = true;
	restart(thread, 1);
}

/* The addresses that the path has recorded are still where the cursor was. */
void log_add_path(struct thread *thread, const struct path *path)
{
	const union record only = { .summary = summary_of(path, 0) };
	const struct batch batch = { path, &only, &only + 1, thread->address_cursor };

	if (path->in_place)
		thread->site_counts[path->site]++;
	if (path->in_place || !thread->log_cursor || !path->counts[TRANSLATOR_INSTRUCTIONS])
		return;
	log_flush(thread);
	hand_over(thread, &batch);
}

const struct path *log_take_back(struct thread *thread)
{
	if (!thread->log_cursor || thread->log_cursor == thread->stack->log->first)
		return NULL;
	const struct path *path = &paths[(--thread->log_cursor)->summary.path];

	thread->address_cursor -= path->addresses;
	return path;
}
