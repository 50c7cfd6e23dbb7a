/*
 * As start.S, but a fast timer interrupts the body, and the last 8 bytes of output say how often.
 *
 * instructions = 4 + 10 + 5 + 1 + 5 + 5 + 3
 * branches = 1
 * calls = 1
 * syscalls = 6
 * stores = 2
 * each_signal = {"instructions": 7, "branches": 1, "syscalls": 1, "loads": 1, "stores": 1}
 */
#include "body.inc"

function _start
	adr x0, stack
	mov x1, 0
	system SYS_sigaltstack
	handle 14, tick /* SIGALRM */
	set_timer often
	bl body
	set_timer never
	mov x0, 1
	adr x1, ticks
	mov x2, 8
	system SYS_write
	mov x0, 0
	system SYS_exit_group

	ticker tick

	.data
stack:	.quad memory, 0, 131072
	.lcomm memory, 131072
