/*
 * A restartable sequence that a fault aborts, 50 times: the load does not count, nor what follows.
 *
 * stepped = 0
 * region = 0
 * instructions = 10 + 7 + 2 + 50 * (3 + 1 + (1 + 2) + 2) + 2
 * loads = 0
 * stores = 2 + 50
 */
#include "body.inc"

#define SIGNATURE 0xd428bc00

function body
	handle 11, ignore /* SIGSEGV */
	adr x0, area
	mov x1, 32
	mov x2, 0
	movz x3, SIGNATURE & 0xffff
	movk x3, SIGNATURE >> 16, lsl 16
	system SYS_rseq
	adr x9, area
	mov x10, 50
1:	adrp x15, section
	add x15, x15, :lo12:section
	str x15, [x9, 8]
2:	mov x17, 0
	ldr x0, [x17]
	str x0, [x17]
3:	fail
	.inst SIGNATURE
4:	subs x10, x10, 1
	b.ne 1b
	succeed

ignore:	ret

	.data
	.balign 32
area:	.zero 32
section:
	.quad 0, 2b, 3b - 2b, 4b
