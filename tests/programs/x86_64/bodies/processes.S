/*
 * Children of fork and vfork that exit, and one that crashes in the middle of a block.
 *
 * region = 0
 * instructions = 4 + 3 * (4 + 6) + 3 * (2 + 1 + 2 * 100 + 1) + 2 * 2 + 3 + 2
 * conditional-branches = 3 + 3 * (1 + 100)
 * syscalls = 1 + 3 * 2 + 2
 */
#include "body.inc"

.macro child number, ending
	system \number
	test %eax, %eax
	jnz 2f
	mov $100, %ecx
1:	dec %ecx
	jnz 1b
	jmp \ending
2:	mov %eax, %edi
	xor %esi, %esi
	xor %edx, %edx
	xor %r10d, %r10d
	system SYS_wait4
.endm

function body
	mov $4, %edi /* RLIMIT_CORE */
	lea no_core(%rip), %rsi
	system SYS_setrlimit
	child SYS_fork, exit
	child SYS_vfork, exit
	child SYS_fork, crash
	succeed

exit:	system SYS_exit_group

crash:	add $1, %eax
	nop
	nop
	mov (%rcx), %eax
	nop
	fail

	.lcomm no_core, 16
