/* Transfers that also load the code segment, here with the one that is in use. */
#include "body.inc"

function body
	mov $2, %r8d
1:	mov %cs, %ecx
	lea 2f(%rip), %rax
	push %rcx
	push %rax
	lretq
	fail

2:	mov %rsp, %rdx
	mov %ss, %eax
	push %rax
	push %rdx
	stc
	pushfq
	andl $~0x100, (%rsp) /* the oracle's trap flag */
	push %rcx
	lea 3f(%rip), %rax
	push %rax
	clc
	iretq
	fail
3:	require c
	dec %r8d
	jnz 1b
	succeed
