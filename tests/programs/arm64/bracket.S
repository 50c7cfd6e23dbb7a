/*
 * int bracket(set, start, body, stop) makes a region of a body, and adds:
 *
 * instructions = 4
 * branches = 2
 * calls = 2
 */
#include "body.inc"

function bracket
	.cfi_startproc
	stp x19, x20, [sp, -32]!
	stp x21, x30, [sp, 16]
	.cfi_def_cfa_offset 32
	.cfi_offset x19, -32
	.cfi_offset x20, -24
	.cfi_offset x21, -16
	.cfi_offset x30, -8
	mov x19, x0
	mov x20, x2
	mov x21, x3
	blr x1
	blr x20
	mov w20, w0
	mov x0, x19
	blr x21
	orr w0, w0, w20
	ldp x21, x30, [sp, 16]
	ldp x19, x20, [sp], 32
	ret
	.cfi_endproc
