#include "translator/engine/log.h"

#include "translator/engine/areas.h"
#include "translator/engine/cache.h"
#include "translator/engine/engine.h"
#include "translator/engine/sites.h"
#include "translator/engine/stacks.h"

#define RECORDS_SIZE (LOG_RECORDS * sizeof(union record))
/* A thread uses a small part at first, so that a thousand small ones touch little memory. */
#define FIRST_RECORDS 128
#define REFILLS_BEFORE_GROWTH 1024
#define OVERRUN 256 /* bytes of records beyond the end */
#define ADDRESSES_SIZE ((RECORDS_SIZE + OVERRUN) * MOST_ACCESSES)
#define LOG_SIZE (LOG_ALIGNMENT + RECORDS_SIZE + OVERRUN + ADDRESSES_SIZE)

_Static_assert(RECORDS_SIZE < LOG_ALIGNMENT - OVERRUN,
	       "the test for room must pass within the log");

/* The pool, which needs the lock. */
static struct log_buffer *used_buffers, *untouched_buffers;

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
	struct log *log = &thread->stack->own_log;

	log->own_buffer.end =
		(union record *)align_up((uintptr_t)memory + RECORDS_SIZE, LOG_ALIGNMENT);
	return thread->stack->log = log;
}

/* Return: false only in the child of a fork that came while another thread was in the pool. */
static bool take_buffer(struct log *log)
{
	if (log->buffer)
		return true;
	lock_take(&engine.lock);
	if (!log->is_in_pool) {
		log->is_in_pool = true;
		log->own_buffer.next_free = untouched_buffers;
		STORE(untouched_buffers, &log->own_buffer);
	}
	struct log_buffer **list = used_buffers ? &used_buffers : &untouched_buffers;
	struct log_buffer *buffer = *list;

	if (buffer)
		*list = buffer->next_free;
	STORE(log->buffer, buffer);
	lock_release(&engine.lock);
	return buffer;
}

static uint64_t *addresses_of(const struct log_buffer *buffer)
{
	return (uint64_t *)((char *)buffer->end + OVERRUN);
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
	size_t room = log->refills < REFILLS_BEFORE_GROWTH ? FIRST_RECORDS : LOG_RECORDS;

	if (!log->buffer)
		return;
	log->first = log->buffer->end - (log->watched ? paths_if_watched : room);
	thread->log_cursor = log->first;
	thread->address_cursor = addresses_of(log->buffer);
}

void log_flush(struct thread *thread)
{
	const struct log *log = thread->stack->log;

	if (!thread->log_cursor || thread->log_cursor == log->first)
		return;
	struct batch batch = { LOAD(paths), log->first, thread->log_cursor,
			       addresses_of(log->buffer) };

	restart(thread, 0);
	hand_over(thread, &batch);
}

void log_before_wait(struct thread *thread)
{
	struct log *log = thread->stack->log;

	log_flush(thread);
	if (!thread->log_cursor || !log->buffer || log->refills >= REFILLS_BEFORE_GROWTH)
		return;
	struct log_buffer *buffer = log->buffer;

	/* With no room left, the thread writes nothing more until it has taken one again. */
	log->first = thread->log_cursor = buffer->end;
	lock_take(&engine.lock);
	log->buffer = NULL;
	buffer->next_free = used_buffers;
	STORE(used_buffers, buffer);
	lock_release(&engine.lock);
}

void log_notify(struct thread *thread, enum log_event event, uintptr_t value)
{
	struct log *log = thread->stack->log;

	if (!thread->log_cursor)
		return;
	log_flush(thread);
	for (struct log_reader *reader = log->readers; reader; reader = reader->next)
		reader->notice(reader, thread, event, value);
	restart(thread, event == LOG_PAUSED);
	/* A thread that is watched comes back through the dispatcher anyway. */
	if (event == LOG_SYSCALL && log->watched)
		log_before_wait(thread);
}

bool log_make_room(struct thread *thread)
{
	struct log *log = log_of(thread);

	if (!log || !take_buffer(log))
		return false;
	log_flush(thread);
	log->refills = thread->log_cursor ? log->refills + 1 : 0;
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
