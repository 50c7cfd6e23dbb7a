/* The spans of a run (steadycount/span.h), in memory that all its processes share. */
#ifndef TRANSLATOR_INSTRUMENTS_SPANS_H
#define TRANSLATOR_INSTRUMENTS_SPANS_H

#include "translator/engine/sys.h"
#include "translator/translator.h"

#define MOST_SPANS 65536
#define MOST_OPEN_SPANS 256
#define MOST_SPAN_SETS (4 * MOST_SPANS)
#define SPAN_NAME_SIZE 1024
#define SPAN_BUCKETS 4096
/* In place of a marker: the work in the innermost span has gone wrong, so it has no count. */
#define SPAN_FAILED (-1)

struct span {
	uint32_t name;	  /* its place in the text */
	uint32_t next;	  /* in its bucket */
	uint32_t running; /* how many spans of this name are open and not paused */
	uint32_t sets;	  /* the first of the sets in which it is the innermost */
	bool overlapped, failed;
	uint64_t iterations;
	uint64_t counts[TRANSLATOR_EVENT_COUNT]; /* while running, less the totals at its start */
};

/* The spans that are running at some time: the innermost, and the set of the rest. 0 is none. */
struct span_set {
	uint32_t span, outer;
	uint32_t next; /* with the same innermost span */
};

/* Starts zeroed. Spans are numbered from 1, and span 0 stands for any that was refused. */
struct spans {
	uint32_t lock;
	uint32_t current; /* the set that is running now */
	uint32_t count, set_count, open_count, text_size;
	bool refused; /* a span was beyond a limit, or its name could not be read */
	struct open_span {
		uint64_t thread;
		uint32_t span;
		bool paused;
	} open[MOST_OPEN_SPANS];
	uint32_t buckets[SPAN_BUCKETS];
	struct span all[MOST_SPANS];
	struct span_set sets[MOST_SPAN_SETS];
	char text[8 * MiB];
};

/*
 * Act on a span's @marker (markers.h), which the thread that is known as @thread has reached with
 * @argument. @totals are the counts of the whole run so far.
 */
void spans_mark(struct spans *spans, uint64_t thread, int marker, uint64_t argument,
		const uint64_t *totals);

#endif
