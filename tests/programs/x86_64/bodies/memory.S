/*
 * Instructions that only read, only write, do both, and do neither, a different number of times.
 *
 * instructions = 3 + 4 + 3 * (16 + 2) + 50 * (12 + 2) + 700 * (10 + 2) + 11 * (9 + 2) + 2
 * loads = 3 * 16 + 700 * 10 + 1
 * stores = 50 * 12 + 700 * 10
 */
#include "body.inc"

.macro repeat count
	mov $\count, %r8d
1:
.endm
.macro again
	dec %r8d
	jnz 1b
.endm

function body
	lea data(%rip), %r9
	mov %r9, %rsi
	lea 1024(%r9), %rdi

	repeat 3
	mov (%r9), %rax
	movzbl data(%rip), %eax
	add 8(%r9), %rax
	cmp %rax, (%r9)
	testb $1, (%r9)
	btl $3, (%r9)
	cmovz (%r9), %rax
	imul $3, (%r9), %rax
	mull (%r9)
	movups (%r9), %xmm0
	paddd (%r9), %xmm0
	pinsrw $1, (%r9), %xmm0
	ficoms (%r9)
	lodsb
	scasb
	cmpsb
	again

	repeat 50
	mov %rax, (%r9)
	movl $1, data(%rip)
	setz (%r9)
	movups %xmm0, (%r9)
	movnti %rax, (%r9)
	movntdq %xmm0, (%r9)
	movhps %xmm0, (%r9)
	stmxcsr (%r9)
	fnstcw (%r9)
	fnstsw (%r9)
	fnsave (%r9)
	stosb
	again

	repeat 700
	add %rax, (%r9)
	incl data(%rip)
	notq (%r9)
	shlq $1, (%r9)
	btsl $3, (%r9)
	xchg %rax, (%r9)
	lock xadd %rax, (%r9)
	push (%r9)
	pop (%r9)
	movsb
	again

	repeat 11
	lea 8(%r9, %rax, 2), %rax
	lea data(%rip), %rax
	nopl (%r9)
	nopw 0(%rax, %rax, 1)
	prefetcht0 (%r9)
	prefetchnta data(%rip)
	prefetchw (%r9)
	xchg %rax, %rdx
	pause
	again
	succeed

	.bss
	.balign 64
data:	.zero 2048
