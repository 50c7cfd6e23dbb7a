/*
 * Code that rewrites the instruction just after its own cache maintenance, 20 times.
 *
 * instructions = 8 + 3 + 5 + 3 + 20 * (3 + 8 + 2 + 2) + 3
 */
#include "body.inc"

/* 5 instructions. */
.macro announce address
	dc cvau, \address
	dsb ish
	ic ivau, \address
	dsb ish
	isb
.endm

function body
	mov x0, 0
	mov x1, 65536
	mov x2, 7 /* read, write and execute */
	mov x3, 0x22 /* private and anonymous */
	mov x4, -1
	mov x5, 0
	system SYS_mmap
	ldr q0, model
	ldr q1, model + 16
	stp q0, q1, [x0]
	announce x0
	add x17, x0, 24
	mov x9, x30
	mov x10, 20
1:	ldr w2, model + 24
	bfi w2, w10, 5, 16
	blr x0
	require_equal x3, x10
	subs x10, x10, 1
	b.ne 1b
	mov x30, x9
	succeed

model:	str w2, [x17]
	announce x17
	mov x3, 0
	ret
