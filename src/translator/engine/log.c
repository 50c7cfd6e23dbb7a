#include "translator/engine/log.h"

#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/sites.h"
#include "translator/engine/stacks.h"

#define RECORDS_SIZE (LOG_RECORDS * sizeof(union record))
#define LOG_SIZE (LOG_ALIGNMENT + RECORDS_SIZE + 2 * SMALLEST_PAGE)

_Static_assert(RECORDS_SIZE < LOG_ALIGNMENT - 256, "the test for room must pass within the log");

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
	struct log *log = thread->stack->log;

	if (log || !(log = memory_allocate(LOG_SIZE)))
		return log;
	uintptr_t end = align_up((uintptr_t)(log + 1) + RECORDS_SIZE, LOG_ALIGNMENT);

	log->records = (union record *)end - LOG_RECORDS;
	return thread->stack->log = log;
}

static void hand_over(struct thread *thread, const struct batch *batch)
{
	for (struct log_reader *reader = thread->stack->log->readers; reader; reader = reader->next)
		reader->read(reader, thread, batch);
}

void log_flush(struct thread *thread)
{
	if (!thread->log_cursor)
		return;
	struct batch batch = { LOAD(paths), thread->stack->log->records, thread->log_cursor };

	thread->log_cursor = thread->stack->log->records;
	if (batch.records != batch.end)
		hand_over(thread, &batch);
}

bool log_make_room(struct thread *thread)
{
	struct log *log = log_of(thread);

	log_flush(thread);
	thread->log_cursor = log ? log->records : NULL;
	return log;
}

void log_notify(struct thread *thread, enum log_event event, uintptr_t value)
{
	const struct log *log = thread->stack->log;

	log_flush(thread);
	for (struct log_reader *reader = log ? log->readers : NULL; reader; reader = reader->next)
		reader->notice(reader, thread, event, value);
}

void log_add_path(struct thread *thread, const struct path *path)
{
	static const union record only = { .path = 0 };

	if (!thread->log_cursor || !path->counts[TRANSLATOR_INSTRUCTIONS])
		return;
	log_flush(thread);
	hand_over(thread, &(struct batch){ path, &only, &only + 1 });
}

const struct path *log_take_back(struct thread *thread)
{
	if (!thread->log_cursor || thread->log_cursor == thread->stack->log->records)
		return NULL;
	return &paths[(--thread->log_cursor)->path];
}
