/*
 * Faults at the start, middle and end of a block. The handler skips the two-byte instruction at
 * fault, which does not count; the flags live through it all.
 *
 * leaves = 1
 * instructions = 4 + 3 * 6 + 2 + 100 * (9 + 5 * (2 + 2)) + 2
 * branches = 100 * (2 + 5) + 1
 * conditional-branches = 100 * 2
 * calls = 0
 * syscalls = 3 + 100 * 5
 * loads = 100 * (1 + 5 * 2) + 1
 * stores = 2 + 100 * (1 + 5)
 */
#include "body.inc"

function body
	action skipping, skip
	handle 11, skipping /* SIGSEGV */
	handle 8, skipping /* SIGFPE */
	handle 4, skipping /* SIGILL */
	mov $100, %r8d
	xor %ecx, %ecx
1:	mov (%rcx), %eax
	mov %rax, -8(%rsp)
	add $1, %rax
	div %ecx
	mov -8(%rsp), %rax
	stc
	mov %eax, (%rcx)
	nop
	ud2
	require c
	nop
	call *(%rcx)
	dec %r8d
	jnz 1b
	succeed

skip:	addq $2, 168(%rdx) /* the context's rip */
	ret
