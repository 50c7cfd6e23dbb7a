/*
 * 5 rounds of 200 threads, made with a bare clone. They touch no stack, so all share this one.
 *
 * stepped = 0
 * region = 0
 * instructions = 1 + 5 * (1 + 200 * 13 + 1 + 200 * 10 + 2) + 1000 * (3 + 2 * 20000 + 3) + 2
 * conditional-branches = 5 * (200 * 2 + 200 + 1) + 1000 * (1 + 20000)
 * syscalls = 1000 * 3
 */
#include "body.inc"

function body
	mov $5, %r9d
1:	mov $200, %r8d
2:	lea alive - 4(%rip), %r10
	lea (%r10, %r8, 4), %r10
	movl $1, (%r10)
	mov $0x250f00, %edi /* a thread, with CLONE_CHILD_CLEARTID */
	mov %rsp, %rsi
	xor %edx, %edx
	nop
	system SYS_clone
	test %eax, %eax
	jz thread
	dec %r8d
	jnz 2b

	mov $200, %r8d
3:	lea alive - 4(%rip), %rdi
	lea (%rdi, %r8, 4), %rdi
	xor %esi, %esi /* FUTEX_WAIT: one call, whether or not the thread has ended */
	mov $1, %edx
	xor %r10d, %r10d
	nop
	system SYS_futex
	dec %r8d
	jnz 3b
	dec %r9d
	jnz 1b
	succeed

thread:	mov $20000, %ecx
1:	dec %ecx
	jnz 1b
	xor %edi, %edi
	system SYS_exit

	.lcomm alive, 4 * 200
