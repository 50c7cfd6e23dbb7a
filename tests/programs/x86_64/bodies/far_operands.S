/*
 * Code in the middle of 12 GiB of reserved addresses, so that no cache can be near it, with
 * RIP-relative operands almost 2 GiB away on either side.
 */
#include "body.inc"

#define ABOVE(offset) code + 0x7fff0000 + offset(%rip)
#define BELOW(offset) code - 0x7fff0000 + offset(%rip)

.macro protect offset, access
	lea \offset(%r9), %rdi
	mov $4096, %esi
	mov $\access, %edx
	system SYS_mprotect
.endm

function body
	xor %edi, %edi
	movabs $12 << 30, %rsi
	xor %edx, %edx
	mov $0x4022, %r10d /* MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE */
	mov $-1, %r8
	xor %r9d, %r9d
	system SYS_mmap
	movabs $6 << 30, %r9
	add %rax, %r9
	protect 0x7fff0000, 3
	protect -0x7fff0000, 3
	protect 0, 3
	lea code(%rip), %rsi
	mov $(end - code + 7) / 8, %ecx
	rep movsq
	protect 0, 5
	.irp register, rbx, rbp, r12, r13, r14, r15, r9
	push %\register
	.endr
	call *%r9
	call *(%rsp)
	.irp register, r9, r15, r14, r13, r12, rbp, rbx
	pop %\register
	.endr
	succeed

#define REGISTERS rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15

code:	lea ABOVE(0), %rax
	sub 8(%rsp), %rax
	cmp $0x7fff0000, %rax
	require e

	/* Whichever register is borrowed for an address, it is in use. */
	.set value, 1
	.irp register, REGISTERS
	mov $value, %\register
	.set value, value + 1
	.endr
	.irp register, REGISTERS
	mov %\register, ABOVE(0)
	add ABOVE(0), %\register
	xchg %\register, BELOW(0)
	mov BELOW(0), %\register
	.endr
	.set value, 1
	.irp register, REGISTERS
	cmp $2 * value, %\register
	require e
	.set value, value + 1
	.endr

	/* Immediates after the displacement, and registers that are not named. */
	movq $7, BELOW(8)
	imul $1000, BELOW(8), %eax
	mulq BELOW(8)
	mov $2, %ecx
	shlq %cl, BELOW(8)
	divq BELOW(8)
	cmp $7000 * 7 / 28, %rax
	require e
	movb $5, ABOVE(8)
	mov ABOVE(8), %ah
	cmp $5, %ah
	require e
	mov ABOVE(16), %rax
	mov ABOVE(24), %rdx
	mov $11, %ebx
	mov $12, %ecx
	lock cmpxchg16b ABOVE(16)
	require e
	pshufd $0x4e, ABOVE(16), %xmm9
	movq %xmm9, %rax
	cmp $12, %rax
	require e
	push ABOVE(16)
	pop BELOW(16)
	cmpq $11, BELOW(16)
	require e
	mov %rsp, BELOW(24)
	mov BELOW(24), %rsp

	lea 1f(%rip), %rax
	mov %rax, ABOVE(32)
	call *ABOVE(32)
	jmp *ABOVE(32)
1:	ret
end:
