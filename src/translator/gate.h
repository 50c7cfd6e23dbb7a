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

#define TRANSLATOR_GATE_SYMBOL(name, code)                                                    \
	__asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.type " #name              \
		", %function\n" #name ":\n.cfi_startproc\n" code ".cfi_endproc\n.size " #name \
		", . - " #name "\n.popsection")

#if defined(__x86_64__)
#define TRANSLATOR_GATE(name, body) TRANSLATOR_GATE_SYMBOL(name, "jmp " #body "\n")
#elif defined(__aarch64__)
#define TRANSLATOR_GATE(name, body) TRANSLATOR_GATE_SYMBOL(name, "b " #body "\n")
#else
#define TRANSLATOR_GATE(name, body)                \
	static __typeof__(name) *name##_body(void) \
	{                                          \
		return body;                       \
	}                                          \
	__typeof__(name) name __attribute__((ifunc(#name "_body")))
#endif

#endif
