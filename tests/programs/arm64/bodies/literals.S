/*
 * Addresses and loads that are relative to the pc.
 *
 * instructions = 3 * (1 + 2 + 2 + 3 * 4) + 3 * 4 + 4 + 2
 * loads = 3 * 3 + 3 + 1
 * stores = 0
 */
#include "body.inc"

function body
.irp n, 0, 17, 18
	adr x1, minus_two
	adrp x\n, minus_two
	add x\n, x\n, :lo12:minus_two
	require_equal x\n, x1
	ldr x\n, minus_two
	mov x1, -2
	require_equal x\n, x1
	ldr w\n, minus_two
	mov w1, -2
	require_equal x\n, x1
	ldrsw x\n, minus_two
	mov x1, -2
	require_equal x\n, x1
.endr
	ldr s17, minus_two
	fmov w0, s17
	require_equal w0, w1
	ldr d18, minus_two
	fmov x0, d18
	require_equal x0, x1
	ldr q0, minus_two
	mov x0, v0.d[1]
	require_equal x0, 5
	ldr xzr, minus_two
	adr xzr, minus_two
	prfm pldl1keep, minus_two
	nop
	succeed

	.balign 16
minus_two:
	.quad -2, 5
