/* Markers do nothing natively. Through them a program talks to the translator that runs it. */
#ifndef TRANSLATOR_MARKERS_H
#define TRANSLATOR_MARKERS_H

#define TRANSLATOR_MARKER_BASE 0x59445300
#define TRANSLATOR_MARKER_UNCOUNTED_ENTRY 0
#define TRANSLATOR_MARKER_UNCOUNTED_RETURN 1
#define TRANSLATOR_MARKER_QUERY 2
/* Programs have these from steadycount/span.h. */
#define TRANSLATOR_MARKER_BEGIN 3
#define TRANSLATOR_MARKER_END 4
#define TRANSLATOR_MARKER_PAUSE 5
#define TRANSLATOR_MARKER_RESUME 6
#define TRANSLATOR_MARKER_RESET_MODELS 7
#define TRANSLATOR_MARKER_IS_TRANSLATED 8
#define TRANSLATOR_MARKER_CHOOSE_ITERATIONS 9
#define TRANSLATOR_MARKER_HEAP_SETTLER 10
#define TRANSLATOR_MARKERS 11

/* On arm64, a marker is "movk xzr, ..., lsl 48". */
#define TRANSLATOR_MARKER_WORD(number) \
	(0xf2e0001f | (((TRANSLATOR_MARKER_BASE + (number)) & 0xffff) << 5))

#endif
