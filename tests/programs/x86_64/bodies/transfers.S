/* Every form of control transfer, each taken twice: before and after its block is linked. */
#include "body.inc"

/* The flags as after "cmp \right, \left", then every condition in its short and long form. */
.macro conditions left, right
	mov $\left, %eax
	cmp $\right, %eax
	.irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
	j\condition 1f
	nop
1:	{disp32} j\condition 1f
	nop
	nop
1:
	.endr
.endm

.macro counted instruction, count
	movabs $\count, %rcx
	\instruction 1f
	nop
1:	add %rcx, sum(%rip)
.endm

.macro through register
	mov %\register, saved(%rip)
	lea 1f(%rip), %\register
	jmp *%\register
	fail
1:	lea leaf(%rip), %\register
	call *%\register
	lea pointer(%rip), %\register
	call *(%\register)
	mov saved(%rip), %\register
.endm

function body
	call forms
	call forms
	movabs $2 * (5 * 0x100000000 + 3), %rax
	cmp %rax, sum(%rip)
	require e
	succeed

forms:	conditions 1, 1
	conditions 1, 2
	conditions 2, 1
	conditions 0x80000000, 1

	counted jrcxz, 0
	counted jrcxz, 0x100000000
	counted jecxz, 0x100000000
	counted jecxz, 1
	counted loop, 1
	counted loop, 0x100000001
	counted loope, 2
	counted loopne, 2
	counted loop, 0x200000001
	mov $3, %ecx
	loop .
	movabs $0x100000002, %rcx
1:	addr32 loop 1b

	jmp 1f
	fail
1:	{disp32} jmp 1f
	fail
1:	.byte 0xf2 /* bnd, which newer assemblers warn of */
	jmp 1f
1:	jz,pt 1f
1:	jnz,pn 1f
1:	.byte 0xf2
	jz 1f
1:	.byte 0xf2
	call bound
	.byte 0x66, 0x66, 0x48 /* the padding of a TLS call */
	call leaf
	.byte 0x67 /* as the linker relaxes a call through the GOT */
	call leaf

	lea leaf(%rip), %rax
	mov %rax, pointer(%rip)
	.irp register, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
	through \register
	.endr
	call *pointer(%rip)
	lea pointer - 24(%rip), %rcx
	mov $2, %eax
	call *8(%rcx, %rax, 8)
	call tail
	lea 1f(%rip), %rax
	notrack jmp *%rax
1:	endbr64

	/* The operand is read before the return address is pushed over it. */
	push pointer(%rip)
	call *(%rsp)
	pop %rax
	call *-8(%rsp)
	lea 1f(%rip), %rax
	mov %rax, -8(%rsp)
	jmp *-8(%rsp)

	/* Calls and returns that do not pair up. */
1:	call 1f
1:	pop %rax
	lea 1b(%rip), %rdx
	cmp %rax, %rdx
	require e
	lea 1f(%rip), %rax
	push %rax
	ret
1:	call skip_two_bytes
	ud2
	call return_from_two
	mov %rsp, %rdx
	push %rax
	push %rax
	call drop_arguments
	cmp %rsp, %rdx
	require e
	lea leaf(%rip), %rax
	call retpoline

	/* Into the middle of an instruction, and past a prefix. */
	mov $2, %ecx
1:	mov $0x90909090, %eax
	dec %ecx
	jnz 1b + 1
	jmp 1f + 1
1:	lock incq saved(%rip)

	/* One site with many targets. */
	mov $64, %ecx
1:	lea 2f - 1(%rip), %rax
	add %rcx, %rax
	jmp *%rax
2:	.fill 64, 1, 0x90
	loop 1b
leaf:	ret

bound:	.byte 0xf2
	ret
tail:	jmp *pointer(%rip)
skip_two_bytes:
	addq $2, (%rsp)
	ret
return_from_two:
	call 1f
	fail
1:	add $8, %rsp
	ret
drop_arguments:
	ret $16
retpoline:
	call 2f
1:	pause
	jmp 1b
2:	mov %rax, (%rsp)
	ret

	.lcomm pointer, 8
	.lcomm saved, 8
	.lcomm sum, 8
