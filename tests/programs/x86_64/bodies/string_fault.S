/*
 * A rep instruction that faults half way, and goes on once the handler has opened the page.
 *
 * leaves = 1
 * instructions = 4 + 6 + 5 + 3 + (2 + 5 + 1 + 2) + 2
 * syscalls = 1 + 1 + 2
 * rep-iterations = 200
 */
#include "body.inc"

.macro protect access
	lea page(%rip), %rdi
	mov $4096, %esi
	mov $\access, %edx
	system SYS_mprotect
.endm

function body
	action opening, open
	handle 11, opening
	protect 0
	lea page - 80(%rip), %rdi
	mov $200, %ecx
	rep stosb
	succeed

open:	cmpq $120, 152(%rdx) /* the context's rcx */
	require e
	protect 3
	ret

	.bss
	.balign 4096
	.zero 4096
page:	.zero 4096
