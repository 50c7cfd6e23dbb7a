/*
 * Faults in mid-block, and while the translator's registers are the program's. The handler checks
 * those and skips the instruction, which does not count.
 *
 * leaves = 1
 * stepped = 0
 * instructions = 3 * 10 + 3 + 100 * (1 + 1 + 1 + 1 + 2 + 5 * (8 + 2)) + 2
 * loads = 100 * 5 * 2
 * stores = 3 * 2 + 100 * 5
 * syscalls = 3 + 100 * 5
 */
#include "body.inc"

#define REGISTER(n) (184 + 8 * (n))

function body
	handle 11, skip /* SIGSEGV */
	handle 4, skip /* SIGILL */
	handle 5, skip /* SIGTRAP */
	mov x10, 100
	mov x17, 0
	mov x18, 0
1:	ldr x0, [x17]
	add x17, x17, 1
	str x17, [x18]
	add x18, x18, 1
	ldp x17, x18, [x18]
	cmp x17, x18
	udf 0
	brk 0
	require eq
	subs x10, x10, 1
	b.ne 1b
	succeed

skip:	ldp x0, x1, [x2, REGISTER(17)]
	cmp x0, x17
	ccmp x1, x18, 0, eq
	require eq
	ldr x0, [x2, REGISTER(32)]
	add x0, x0, 4
	str x0, [x2, REGISTER(32)]
	ret
