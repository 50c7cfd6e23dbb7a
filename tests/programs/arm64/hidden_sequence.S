/* See x86_64/hidden_sequence.S. x0 points at the total, and x1 at the area's address. */
	.data
	.balign 32
3:	.quad 0, 1f, 2f - 1f, 4f
5:	.quad 3b

	.text
	.skip 1 << 18
	.globl add_with_everything_loaded
	.type add_with_everything_loaded, %function
add_with_everything_loaded:
	ldr x1, [x1]
	adrp x9, 5b
	ldr x9, [x9, :lo12:5b]
	str x9, [x1, 8]
1:	ldr x9, [x0]
	.rept 40
	ror x9, x9, 32
	.endr
	add x9, x9, 1
	str x9, [x0]
2:	str xzr, [x1, 8]
	mov x0, 1
	ret

	.skip 1 << 18
	.inst 0xd428bc00
4:	mov x0, 0
	ret
	.skip 1 << 18

	.section .note.GNU-stack, "", %progbits
