/*
 * A loop of 3,000 rounds whose usual path changes after 1,000, and that skips 3 instructions on
 * odd rounds: a count must not include what follows a branch that was taken.
 *
 * instructions = 1 + 3000 * (2 + 2 + 3) + 1500 * 3 + 1000 * 3 + 2000 * 1 + 2
 * branches = 3000 * 3 + 1000 + 1
 * conditional-branches = 3000 * 3
 * loads = 1500 + 2000 + 1
 * stores = 1500 + 1000
 */
#include "body.inc"

function body
	xor %ecx, %ecx
1:	test $1, %cl
	jnz 2f
	mov -8(%rsp), %rax
	lea 1(%rax), %rax
	mov %rax, -8(%rsp)
2:	cmp $1000, %ecx
	jae 3f
	mov %rcx, -16(%rsp)
	nop
	jmp 4f
3:	mov -16(%rsp), %rdx
4:	inc %ecx
	cmp $3000, %ecx
	jne 1b
	succeed
