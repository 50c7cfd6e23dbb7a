/*
 * Spans: name the parts of a program's run that `steadycount stat` and `steadycount check` report.
 *
 *	STEADY_BEGIN("parse");
 *	parse(text);
 *	STEADY_END();
 *
 * This header is C89, and there is nothing to link. Each macro is an instruction that does nothing,
 * unless steadycount's translator is running the program.
 *
 * A span counts every thread and child of the command, and includes the spans nested in it. Spans
 * of one name add up. The thread that begins a span must end it, and if spans of different threads
 * overlap, none of them is a full count.
 */
#ifndef STEADYCOUNT_SPAN_H
#define STEADYCOUNT_SPAN_H

/* @name is copied, and may have up to 1,023 bytes. */
#define STEADY_BEGIN(name) STEADY_MARKER_(STEADY_BEGIN_, (const char *)(name))
/* End this thread's innermost span. With a number of iterations, a gate judges the cost of one. */
#define STEADY_END() STEADY_END_N(1)
#define STEADY_END_N(iterations) STEADY_MARKER_(STEADY_END_, (unsigned long)(iterations))
/* Leave some work out of this thread's innermost span. The spans around it still count that. */
#define STEADY_PAUSE() STEADY_MARKER_(STEADY_PAUSE_, 0UL)
#define STEADY_RESUME() STEADY_MARKER_(STEADY_RESUME_, 0UL)

/* For harnesses: empty the modelled caches and predictors, before a benchmark's warm-up. */
#define STEADY_RESET_MODELS() STEADY_MARKER_(STEADY_RESET_MODELS_, 0UL)
/* For harnesses: 1 if the translator is running the program, and else 0. */
#define STEADY_IS_TRANSLATED() STEADY_ASK_(STEADY_IS_TRANSLATED_)
/*
 * For harnesses: call this before and after one warm iteration. The second call gives the number
 * of iterations to count, which is from 1 to 1,000, or 0 natively.
 */
#define STEADY_CHOOSE_ITERATIONS() STEADY_ASK_(STEADY_CHOOSE_ITERATIONS_)

/* The markers' numbers are compiled into programs, so they never change. */
#define STEADY_BEGIN_ 3
#define STEADY_END_ 4
#define STEADY_PAUSE_ 5
#define STEADY_RESUME_ 6
#define STEADY_RESET_MODELS_ 7
#define STEADY_IS_TRANSLATED_ 8
#define STEADY_CHOOSE_ITERATIONS_ 9

#if defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__)
/* A long no-op, with the marker's number in its displacement. */
#define STEADY_NOP_(number) ".long 0x00841f0f, 0x59445300 + " #number
#define STEADY_MARKER_(number, argument) \
	__extension__({ __asm__ __volatile__(STEADY_NOP_(number) : : "D"(argument) : "memory"); })
#define STEADY_ASK_(number)                                                       \
	__extension__({                                                           \
		long steady_answer_ = 0;                                          \
		__asm__ __volatile__(STEADY_NOP_(number) : "+a"(steady_answer_)); \
		(int)steady_answer_;                                              \
	})
#elif defined(__GNUC__) && defined(__aarch64__) && defined(__LP64__)
/* A move to the zero register, with the marker's number in its constant. */
#define STEADY_NOP_(number) ".inst 0xf2e0001f | (0x5300 + " #number ") << 5"
#define STEADY_MARKER_(number, argument)                                                  \
	__extension__({                                                                   \
		unsigned long steady_value_ = (unsigned long)(argument);                  \
		register unsigned long steady_x0_ __asm__("x0") = steady_value_;          \
		__asm__ __volatile__(STEADY_NOP_(number) : : "r"(steady_x0_) : "memory"); \
	})
#define STEADY_ASK_(number)                                                   \
	__extension__({                                                       \
		register long steady_x0_ __asm__("x0") = 0;                   \
		__asm__ __volatile__(STEADY_NOP_(number) : "+r"(steady_x0_)); \
		(int)steady_x0_;                                              \
	})
#else
#define STEADY_MARKER_(number, argument) ((void)(argument))
#define STEADY_ASK_(number) 0
#endif

#endif
