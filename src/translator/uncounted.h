/*
 * An uncounted call is a public function whose own instructions no region counts.
 *
 *	TRANSLATOR_UNCOUNTED(steady_stop, direct_steady_stop);
 *
 * defines steady_stop(), which calls direct_steady_stop() natively. That body must have external
 * linkage, take at most six integer or pointer arguments, and make no uncounted call, nor any to
 * the user's code.
 */
#ifndef TRANSLATOR_UNCOUNTED_H
#define TRANSLATOR_UNCOUNTED_H

#include "translator/markers.h"

#define TRANSLATOR_TEXT(value) TRANSLATOR_QUOTE(value)
#define TRANSLATOR_QUOTE(value) #value

/* The engine knows an uncounted call by its section. */
#define TRANSLATOR_UNCOUNTED_SYMBOL(name, code)                                    \
	__asm__(".pushsection steady_uncounted, \"ax\"\n.balign 16\n.globl " #name \
		"\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n" code  \
		".cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

#if defined(__x86_64__) && !defined(TRANSLATOR_ABSENT)
#define TRANSLATOR_UNCOUNTED(name, body)                                            \
	TRANSLATOR_UNCOUNTED_SYMBOL(                                                \
		name, ".long 0x00841f0f, " TRANSLATOR_TEXT(                         \
			      TRANSLATOR_MARKER_BASE) "\n"                          \
						      "lea " #body "(%rip), %r11\n" \
						      "jmp translator_uncounted_call\n")
#elif defined(__aarch64__) && !defined(TRANSLATOR_ABSENT)
#define TRANSLATOR_UNCOUNTED(name, body)                                                   \
	TRANSLATOR_UNCOUNTED_SYMBOL(name, ".inst " TRANSLATOR_TEXT(TRANSLATOR_MARKER_WORD( \
						  0)) "\n"                                 \
						      "adrp x16, " #body "\n"              \
						      "add x16, x16, :lo12:" #body "\n"    \
						      "b translator_uncounted_call\n")
#else
#define TRANSLATOR_UNCOUNTED(name, body)           \
	static __typeof__(name) *name##_body(void) \
	{                                          \
		return body;                       \
	}                                          \
	__typeof__(name) name __attribute__((ifunc(#name "_body")))
#endif

#endif
