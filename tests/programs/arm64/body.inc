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

/* End the process, with the number of this check as its status. */
.set checks, 0
.macro fail
	.set checks, checks % 70 + 1
	mov w0, checks
	system SYS_exit_group
.endm

/* 1 conditional branch, if the condition holds. */
.macro require condition
	b.\condition .Lheld\@
	fail
.Lheld\@:
.endm

/* 2 instructions, of which one is a conditional branch. */
.macro require_equal first, second
	cmp \first, \second
	require eq
.endm

/* 3 instructions, of which one is a conditional branch. Skip the test if an ID field is 0. */
.macro need register, field
	mrs x0, \register
	tst x0, \field
	b.ne .Lhas\@
	mov w0, 77
	system SYS_exit_group
.Lhas\@:
.endm

/* 10 instructions, of which two are stores and one a system call. Each return from it adds 2. */
.macro handle signal, handler
	adr x1, .Laction\@
	adr x0, \handler
	str x0, [x1]
	adr x0, .Lrestorer\@
	str x0, [x1, 16]
	mov x0, \signal
	mov x2, 0
	mov x3, 8
	system SYS_rt_sigaction
	.subsection 1
.Lrestorer\@:
	system SYS_rt_sigreturn
	.data
	.balign 8
.Laction\@:
	.quad 0, 0x1c000004, 0, 0 /* SA_RESTART | SA_ONSTACK | SA_RESTORER | SA_SIGINFO */
	.text
.endm

/* 5 instructions. */
.macro set_timer setting
	mov x0, 0
	adr x1, \setting
	mov x2, 0
	system SYS_setitimer
.endm

/* A handler of 5 instructions, with a load, a store and a branch, that adds one to "ticks". */
.macro ticker name
\name:	adr x0, ticks
	ldr x17, [x0]
	add x18, x17, 1
	str x18, [x0]
	ret
	.data
	.balign 8
ticks:	.quad 0
often:	.quad 0, 50, 0, 50
never:	.quad 0, 0, 0, 0
	.text
.endm

/* 6 + 2000 + 11 instructions: check SVE registers across 2000 jumps, each to new code. */
.macro keep_vectors
	mov x18, 3
	index z31.b, 1, w18
	ptrue p1.b
	ptrue p15.b, vl7
	wrffr p15.b
	ptrue p0.b, vl3
	.rept 2000
	b . + 8
	udf 0
	.endr
	cntp x0, p1, p0.b
	index z0.b, 1, 3
	cmpeq p2.b, p1/z, z0.b, z31.b
	incp x0, p2.b
	rdffr p3.b
	incp x0, p3.b
	incp x0, p15.b
	decb x0
	decp x0, p0.b
	require_equal x0, 7 + 7
.endm
