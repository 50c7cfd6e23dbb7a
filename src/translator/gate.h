/*
 * A gate is a public function whose own instructions no region counts.
 *
 *	TRANSLATOR_GATE(steady_stop, set_stop);
 *
 * defines steady_stop(), which calls set_stop() natively. The body must have external linkage,
 * take at most six integer or pointer arguments, and call neither a gate nor the user's code.
 */
#ifndef TRANSLATOR_GATE_H
#define TRANSLATOR_GATE_H

/* Markers do nothing natively. Through them the library talks to an outer translator. */
#define TRANSLATOR_MARKER_BASE 0x59445300
#define TRANSLATOR_MARKER_GATE_ENTRY 0
#define TRANSLATOR_MARKER_GATE_RETURN 1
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

#define TRANSLATOR_TEXT(value) TRANSLATOR_QUOTE(value)
#define TRANSLATOR_QUOTE(value) #value

/* The engine knows a gate by its section. */
#define TRANSLATOR_GATE_SYMBOL(name, code)                                                      \
	__asm__(".pushsection steady_gates, \"ax\"\n.balign 16\n.globl " #name "\n.type " #name \
		", %function\n" #name ":\n.cfi_startproc\n" code ".cfi_endproc\n.size " #name   \
		", . - " #name "\n.popsection")

#if defined(__x86_64__) && !defined(TRANSLATOR_ABSENT)
#define TRANSLATOR_GATE(name, body)                                                                \
	TRANSLATOR_GATE_SYMBOL(name, ".long 0x00841f0f, " TRANSLATOR_TEXT(                         \
					     TRANSLATOR_MARKER_BASE) "\n"                          \
								     "lea " #body "(%rip), %r11\n" \
								     "jmp translator_gate\n")
#elif defined(__aarch64__) && !defined(TRANSLATOR_ABSENT)
/* A marker is "movk xzr, ..., lsl 48". */
#define TRANSLATOR_MARKER_WORD(number) \
	(0xf2e0001f | (((TRANSLATOR_MARKER_BASE + (number)) & 0xffff) << 5))
#define TRANSLATOR_GATE(name, body)                                                   \
	TRANSLATOR_GATE_SYMBOL(name, ".inst " TRANSLATOR_TEXT(TRANSLATOR_MARKER_WORD( \
					     0)) "\n"                                 \
						 "adrp x16, " #body "\n"              \
						 "add x16, x16, :lo12:" #body "\n"    \
						 "b translator_gate\n")
#else
#define TRANSLATOR_GATE(name, body)                \
	static __typeof__(name) *name##_body(void) \
	{                                          \
		return body;                       \
	}                                          \
	__typeof__(name) name __attribute__((ifunc(#name "_body")))
#endif

#endif
