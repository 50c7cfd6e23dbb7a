/*
 * A restartable sequence that a fault aborts, 50 times: the load does not count, nor what follows.
 *
 * stepped = 0
 * region = 0
 * instructions = 4 + 6 + 6 + 1 + 50 * (2 + (1 + 2) + 2) + 2
 * loads = 50 + 1
 * stores = 2 + 50
 */
#include "body.inc"

#define SIGNATURE 0x53053053

function body
	action ignoring, ignore
	handle 11, ignoring /* SIGSEGV */
	lea area(%rip), %rdi
	mov $32, %esi
	xor %edx, %edx
	mov $SIGNATURE, %r10d
	system SYS_rseq
	mov $50, %r8d
1:	lea section(%rip), %rax
	mov %rax, 8(%rdi)
2:	mov (%rdx), %eax
	mov %eax, (%rdx)
3:	fail
	.long SIGNATURE
4:	dec %r8d
	jnz 1b
	succeed

ignore:	ret

	.data
	.balign 32
area:	.zero 32
section:
	.quad 0, 2b, 3b - 2b, 4b
