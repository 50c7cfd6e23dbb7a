/*
 * A system call is no branch. It keeps the flags, leaves its return address in rcx, and passes
 * through when its number is unknown.
 *
 * instructions = 1 + 20 * (10 + 4 + 2) + 2
 * branches = 20 * 5 + 1
 * conditional-branches = 20 * 5
 * calls = 0
 * syscalls = 20 * 2
 */
#include "body.inc"

function body
	mov $20, %r8d
1:	stc
	system SYS_getppid
2:	require c
	lea 2b(%rip), %rdx
	cmp %rdx, %rcx
	require e
	bt $0, %r11
	require c
	nop

	system 3000
	cmp $-38, %rax /* ENOSYS */
	require e

	dec %r8d
	jnz 1b
	succeed
