/*
 * int bracket(set, start, body, stop) makes a region of a body, and adds:
 *
 * instructions = 4
 * branches = 2
 * calls = 2
 * stores = 2
 */
#include "body.inc"

function bracket
	.cfi_startproc
	.irp register, rbx, rbp, r12
	push %\register
	.cfi_adjust_cfa_offset 8
	.cfi_rel_offset \register, 0
	.endr
	mov %rdi, %rbx
	mov %rdx, %rbp
	mov %rcx, %r12
	call *%rsi
	call *%rbp
	mov %eax, %ebp
	mov %rbx, %rdi
	call *%r12
	or %ebp, %eax
	pop %r12
	pop %rbp
	pop %rbx
	ret
	.cfi_endproc
