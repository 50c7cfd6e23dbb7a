/* 1 + 2 * 50,000 + 3 instructions, of which 50,000 are branches. */
	.globl _start
_start:
#if defined(__x86_64__)
	mov $50000, %ecx
1:	dec %ecx
	jnz 1b
	mov $60, %eax /* exit */
	xor %edi, %edi
	syscall
#elif defined(__aarch64__)
	mov x1, #50000
1:	subs x1, x1, #1
	b.ne 1b
	mov x8, #93 /* exit */
	mov x0, #0
	svc #0
#endif
	.section .note.GNU-stack, "", %progbits
