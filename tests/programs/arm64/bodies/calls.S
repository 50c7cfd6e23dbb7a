/*
 * 100 rounds of a direct and a register call, inside a frame.
 *
 * instructions = 3 + 100 * (2 + 2 + 2) + 1 + 2
 * branches = 100 * (2 + 2 + 1) + 1
 * conditional-branches = 100
 * calls = 100 * 2
 * syscalls = 0
 * rep-iterations = 0
 * loads = 1
 * stores = 1
 */
#include "body.inc"

function body
	str x30, [sp, -16]!
	mov x1, 100
	adr x2, leaf
1:	bl leaf
	blr x2
	subs x1, x1, 1
	b.ne 1b
	ldr x30, [sp], 16
	succeed

leaf:	ret
