/*
 * A read that a signal interrupts, and that restarts, counts once. The handler feeds it.
 *
 * region = 0
 * instructions = 4 + 6 + 3 + 5 + 5 + (5 + 1 + 2) + 2 + 2
 * syscalls = 4 + 2
 */
#include "body.inc"

.macro transfer number, end
	mov ends + 4 * \end(%rip), %edi
	lea byte(%rip), %rsi
	mov $1, %edx
	system \number
.endm

function body
	action feeding, feed
	handle 14, feeding
	lea ends(%rip), %rdi
	system SYS_pipe
	set_timer soon
	transfer SYS_read, 0
	cmp $1, %rax
	require e
	succeed

feed:	transfer SYS_write, 1
	ret

	.data
soon:	.quad 0, 0, 0, 30000
ends:	.long 0, 0
byte:	.byte 0
