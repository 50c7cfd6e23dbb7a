/* What the assembly bodies share. A body is "int body(void)", and returns 0 if its checks pass. */
#include <sys/syscall.h>

	.section .note.GNU-stack, "", @progbits
	.text

.macro function name
	.globl \name
	.type \name, @function
\name:
.endm

/* 2 instructions. */
.macro system number
	mov $\number, %eax
	syscall
.endm

/* 2 instructions, of which one is a branch and a load. */
.macro succeed
	xor %eax, %eax
	ret
.endm

/* End the process, with the number of this check as its status. */
.set checks, 0
.macro fail
	.set checks, checks % 120 + 1
	mov $checks, %edi
	system SYS_exit_group
.endm

/* 1 conditional branch, if the condition holds. */
.macro require condition
	j\condition .Lheld\@
	fail
.Lheld\@:
.endm

/* 6 instructions: install the action made by "action". */
.macro handle signal, action
	mov $\signal, %edi
	lea \action(%rip), %rsi
	xor %edx, %edx
	mov $8, %r10d
	system SYS_rt_sigaction
.endm

/* 4 instructions: fill in the kernel's struct sigaction. Each return from @handler adds 2. */
.macro action name, handler
	lea \handler(%rip), %rax
	mov %rax, \name(%rip)
	lea .Lrestorer\@(%rip), %rax
	mov %rax, \name + 16(%rip)
	.subsection 1
.Lrestorer\@:
	system SYS_rt_sigreturn
	.data
\name:	.quad 0, 0x1c000004, 0, 0 /* SA_RESTART | SA_ONSTACK | SA_RESTORER | SA_SIGINFO */
	.text
.endm

/* 5 instructions. */
.macro set_timer setting
	xor %edi, %edi
	lea \setting(%rip), %rsi
	xor %edx, %edx
	system SYS_setitimer
.endm
