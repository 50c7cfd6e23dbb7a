/*
 * SVE registers last through the translator's own system calls, and through signals: a timer runs
 * while 2000 pieces of new code are translated. A last loop makes up the signals that did not come.
 *
 * stepped = 0
 * instructions = 3 + 10 + 5 + 6 + 2000 + 11 + 5 + 3 + 100000 * 7 + 2
 * region = 0
 */
#include "body.inc"

	.arch armv8.2-a+sve
function body
	need id_aa64pfr0_el1, 0xf00000000
	handle 14, tick /* SIGALRM */
	set_timer often
	keep_vectors
	set_timer never
	ldr x0, ticks
	ldr x1, =100000
	sub x0, x1, x0
1:	.rept 5
	nop
	.endr
	subs x0, x0, 1
	b.ne 1b
	succeed

	ticker tick
