/*
 * A 5 kHz timer interrupts calls, returns and live flags. Each signal adds 4 instructions, and a
 * last loop makes up the signals that did not come, so the total is fixed.
 *
 * stepped = 0
 * region = 0
 * instructions = 4 + 6 + 5 + 2 + 20000000 * 9 + 5 + 2 + 1000000 * 4 + 2
 * calls = 20000000 * 2
 */
#include "body.inc"

function body
	action ticking, tick
	handle 14, ticking /* SIGALRM */
	set_timer often
	mov $20000000, %ecx
	lea leaf(%rip), %rdx
1:	stc
	call leaf
	call *%rdx
	require c
	nop
	dec %ecx
	jnz 1b
	set_timer never
	mov $1000000, %ecx
	sub ticks(%rip), %ecx
2:	nop
	nop
	dec %ecx
	jnz 2b
	succeed

tick:	incl ticks(%rip)
leaf:	ret

	.data
often:	.quad 0, 200, 0, 200
never:	.quad 0, 0, 0, 0
ticks:	.long 0
