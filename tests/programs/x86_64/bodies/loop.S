/*
 * A loop whose count does not fit in 32 bits.
 *
 * stepped = 0
 * instructions = 1 + 35000000 * (126 + 2) + 2
 * branches = 35000000 + 1
 * conditional-branches = 35000000
 * calls = 0
 * syscalls = 0
 * rep-iterations = 0
 * loads = 1
 * stores = 0
 */
#include "body.inc"

function body
	mov $35000000, %ecx
1:
	.rept 126
	nop
	.endr
	dec %ecx
	jnz 1b
	succeed
