/*
 * A restartable sequence that gives the translator no hint: no register shows the rseq area on the
 * way in, no descriptor is left on the way out, and the abort handler is far from the section and
 * from both ends of this library. rdi points at the total, and rsi at the area's address.
 */
	.data
	.balign 32
3:	.quad 0, 1f, 2f - 1f, 4f
5:	.quad 3b

	.text
	.skip 1 << 18
	.globl add_with_everything_loaded
	.type add_with_everything_loaded, @function
add_with_everything_loaded:
	mov (%rsi), %rdx
	mov 5b(%rip), %rax
	mov %rax, 8(%rdx)
	xor %edx, %edx
1:	mov (%rdi), %rax
	.rept 40
	imul $1, %rax
	.endr
	inc %rax
	mov %rax, (%rdi)
2:	mov (%rsi), %rdx
	movq $0, 8(%rdx)
	mov $1, %eax
	ret

	.skip 1 << 18
	.long 0x53053053
4:	xor %eax, %eax
	ret
	.skip 1 << 18

	.section .note.GNU-stack, "", @progbits
