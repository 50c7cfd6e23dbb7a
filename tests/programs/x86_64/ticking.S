/*
 * As start.S, but a fast timer interrupts the body, and the last 8 bytes of output say how often.
 *
 * instructions = 4 + 4 + 6 + 5 + 1 + 5 + 5 + 3
 * branches = 1
 * calls = 1
 * syscalls = 6
 * stores = 2 + 1
 * each_signal = {"instructions": 4, "branches": 1, "syscalls": 1, "loads": 2, "stores": 1}
 */
#include "body.inc"

function _start
	action ticking, tick
	lea stack(%rip), %rdi
	xor %esi, %esi
	system SYS_sigaltstack
	handle 14, ticking /* SIGALRM */
	set_timer often
	call body
	set_timer never
	mov $1, %edi
	lea ticks(%rip), %rsi
	mov $8, %edx
	system SYS_write
	xor %edi, %edi
	system SYS_exit_group

tick:	incq ticks(%rip)
	ret

	.data
often:	.quad 0, 50, 0, 50
never:	.quad 0, 0, 0, 0
stack:	.quad memory, 0, 65536
	.lcomm ticks, 8
	.lcomm memory, 65536
