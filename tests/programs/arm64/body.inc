/* What the assembly bodies share. A body is "int body(void)", and returns 0 if its checks pass. */
#include <sys/syscall.h>

	.section .note.GNU-stack, "", %progbits
	.text

.macro function name
	.globl \name
	.type \name, %function
\name:
.endm

/* 2 instructions. */
.macro system number
	mov x8, \number
	svc 0
.endm

/* 2 instructions, of which one is a branch. */
.macro succeed
	mov w0, 0
	ret
.endm
