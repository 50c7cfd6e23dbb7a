/*
 * Instructions that use the stack without naming it.
 *
 * instructions = 1 + 10 * (10 + 2) + 2
 * loads = 10 * 5 + 1
 * stores = 10 * 5
 */
#include "body.inc"

function body
	mov $10, %ecx
1:	push %rax
	push $1
	pushw $2
	push %rsp
	enter $32, $0
	leave
	pop %rsp
	pop %ax
	pop %rax
	pop %rax
	dec %ecx
	jnz 1b
	succeed
