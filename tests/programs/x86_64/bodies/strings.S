/*
 * A rep instruction counts once, however soon it ends; other uses of its prefix do not repeat.
 *
 * instructions = 4 + 4 + 6 + 4 + 4 + 6 + 2 + 2 + 2 + 2
 * rep-iterations = 300 + 25 + 41 + 11 + 7 + 0
 * branches = 3
 */
#include "body.inc"

function body
	lea first(%rip), %rdi
	mov $300, %ecx
	mov $1, %eax
	rep stosb

	lea first(%rip), %rsi
	lea second(%rip), %rdi
	mov $25, %ecx
	rep movsq

	movb $2, second + 40(%rip)
	lea first(%rip), %rsi
	lea second(%rip), %rdi
	mov $200, %ecx
	repe cmpsb
	require b

	lea second + 30(%rip), %rdi
	mov $2, %al
	mov $-1, %rcx
	repne scasb

	not %rcx
	cmp $11, %rcx
	require e
	nop

	std
	lea first + 100(%rip), %rsi
	lea second + 100(%rip), %rdi
	mov $7, %ecx
	rep movsw
	cld

	xor %ecx, %ecx
	rep stosq

	movsb
	stosb

	pause
	movss %xmm0, %xmm1

	xor %eax, %eax
	rep ret

	.lcomm first, 512
	.lcomm second, 512
