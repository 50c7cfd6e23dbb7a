/*
 * Exclusive sequences make progress: on the translator's registers, and across branches. Any one
 * try may fail, so each kind has 1000 and must win half. Single-stepping would make all fail.
 *
 * stepped = 0
 * instructions = 5 + 1000 * (4 + 5 + 7 + 2) + 3 * 2 + 4 + 2
 * conditional-branches = 1000 * (1 + 2 + 1) + 3 + 1
 * loads = 1000 * 3 + 1
 * stores = 1000 * 3
 */
#include "body.inc"

function body
	adr x1, cells
	mov x2, 1000
	mov x3, 0
	mov x4, 0
	mov x5, 0
1:	ldaxr x0, [x1]
	add x17, x0, 1
	stlxr w15, x17, [x1]
	add x3, x3, x15

	add x18, x1, 16
	ldxr w0, [x18]
	cbnz w0, bad
	stxr w17, w0, [x18]
	add x4, x4, x17

	add x6, x1, 32
	ldxp x17, x18, [x6]
	cmp x17, 0
	b.ne bad
	tbnz x18, 0, bad
	stxp w7, x17, x18, [x6]
	add x5, x5, x7

	subs x2, x2, 1
	b.ne 1b
.irp failures, x3, x4, x5
	cmp \failures, 500
	require lo
.endr
	ldr x0, [x1]
	add x0, x0, x3
	require_equal x0, 1000
	succeed

bad:	fail

	.data
	.balign 64
cells:	.zero 64
