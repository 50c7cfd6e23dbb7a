#include "translator/instruments/spans.h"

#include "translator/engine/text.h"
#include "translator/markers.h"

#define LOCK_TRIES 100000

/* A process may be killed while it holds the lock, so in the end the lock is taken by force. */
static void lock_spans(struct spans *spans)
{
	for (int tries = 0; tries < LOCK_TRIES && !SWAP_IF(spans->lock, 0, 1); tries++)
		sys(SYS_sched_yield);
}

static uint32_t span_named(struct spans *spans, const char *name)
{
	uint32_t hash = 0;

	if (!user_string_readable(name, SPAN_NAME_SIZE))
		return 0;
	size_t size = text_length(name) + 1;

	for (const char *at = name; *at; at++)
		hash = hash * 31 + (uint8_t)*at;
	uint32_t *bucket = &spans->buckets[hash % SPAN_BUCKETS];

	for (uint32_t i = *bucket; i; i = spans->all[i].next)
		if (text_equal(&spans->text[spans->all[i].name], name))
			return i;
	if (spans->count + 1 == MOST_SPANS || spans->text_size + size > sizeof(spans->text))
		return 0;
	text_append(&spans->text[spans->text_size], name);
	spans->all[spans->count + 1] = (struct span){ .name = spans->text_size, .next = *bucket };
	spans->text_size += size;
	return *bucket = ++spans->count;
}

static uint32_t set_with(struct spans *spans, uint32_t outer, uint32_t span)
{
	for (uint32_t set = outer; set; set = spans->sets[set].outer)
		if (spans->sets[set].span == span)
			return outer;
	for (uint32_t set = spans->all[span].sets; set; set = spans->sets[set].next)
		if (spans->sets[set].outer == outer)
			return set;
	if (spans->set_count + 1 == MOST_SPAN_SETS) {
		spans->refused = true;
		return outer;
	}
	spans->sets[++spans->set_count] = (struct span_set){ span, outer, spans->all[span].sets };
	return spans->all[span].sets = spans->set_count;
}

static void find_current_set(struct spans *spans)
{
	uint32_t set = 0;

	for (uint32_t i = 0; i < spans->open_count; i++)
		if (!spans->open[i].paused && spans->open[i].span)
			set = set_with(spans, set, spans->open[i].span);
	STORE(spans->current, set);
}

/* A span that is nested in one of its own name counts nothing twice. */
static void set_paused(struct spans *spans, struct open_span *open, bool paused,
		       const uint64_t *totals)
{
	struct span *span = &spans->all[open->span];

	if (open->paused == paused)
		return;
	open->paused = paused;
	if (paused ? --span->running : span->running++)
		return;
	for (int event = 0; event < TRANSLATOR_EVENT_COUNT; event++)
		span->counts[event] += paused ? totals[event] : -totals[event];
}

static void resume(struct spans *spans, struct open_span *open, const uint64_t *totals)
{
	set_paused(spans, open, false, totals);
	for (const struct open_span *other = spans->open; other < &spans->open[spans->open_count];
	     other++)
		if (other->thread != open->thread && !other->paused)
			spans->all[other->span].overlapped = spans->all[open->span].overlapped =
				true;
}

static void begin(struct spans *spans, uint64_t thread, const char *name, const uint64_t *totals)
{
	uint32_t span = span_named(spans, name);

	spans->refused |= !span || spans->open_count == MOST_OPEN_SPANS;
	if (spans->open_count == MOST_OPEN_SPANS)
		return;
	spans->open[spans->open_count] = (struct open_span){ thread, span, .paused = true };
	resume(spans, &spans->open[spans->open_count++], totals);
}

static void end(struct spans *spans, struct open_span *open, uint64_t iterations,
		const uint64_t *totals)
{
	set_paused(spans, open, true, totals);
	spans->all[open->span].iterations += iterations;
	spans->open_count--;
	bytes_copy(open, open + 1, (&spans->open[spans->open_count] - open) * sizeof(*open));
}

static struct open_span *innermost(struct spans *spans, uint64_t thread)
{
	for (uint32_t i = spans->open_count; i--;)
		if (spans->open[i].thread == thread)
			return &spans->open[i];
	return NULL;
}

/* A forked child may run on through the end of a span that its parent began, which does nothing. */
void spans_mark(struct spans *spans, uint64_t thread, int marker, uint64_t argument,
		const uint64_t *totals)
{
	lock_spans(spans);
	struct open_span *open = innermost(spans, thread);

	if (marker == TRANSLATOR_MARKER_BEGIN)
		begin(spans, thread, (const char *)argument, totals);
	else if (open && marker == TRANSLATOR_MARKER_END)
		end(spans, open, argument, totals);
	else if (open && marker == SPAN_FAILED)
		spans->all[open->span].failed = true;
	else if (open && marker == TRANSLATOR_MARKER_PAUSE)
		set_paused(spans, open, true, totals);
	else if (open)
		resume(spans, open, totals);
	find_current_set(spans);
	STORE(spans->lock, 0);
}
