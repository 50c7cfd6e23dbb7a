/*
 * Every form of branch, taken and not, also on the registers that the translator takes.
 *
 * instructions = 2 + 50 * (3 * (1 + 4 + 1 + 4 + 7) + 1 + 4 + 3 + 1 + 2) + 3
 * branches = 50 * (3 * (8 + 4) + 4 + 2 + 1 + 1) + 1
 * conditional-branches = 50 * (3 * 8 + 4 + 1)
 * calls = 50 * (3 + 1)
 * loads = 0
 * stores = 0
 */
#include "body.inc"

function body
	mov x9, x30
	mov x10, 50
1:
.irp reg, x0, x17, x18
	mov \reg, 0
	cbnz \reg, bad
	tbnz \reg, 63, bad
	cbz \reg, 2f
	udf 0
2:	tbz \reg, 0, 2f
	udf 0
2:	mov \reg, 1 << 40
	cbz \reg, bad
	tbz \reg, 40, bad
	cbnz \reg, 2f
	udf 0
2:	tbnz \reg, 40, 2f
	udf 0
2:	adr \reg, 2f
	br \reg
	udf 0
2:	adr \reg, 2f
	ret \reg
	udf 0
2:	adr \reg, leaf
	blr \reg
.endr
	cmp x0, x0
	b.ne bad
	b.eq 2f
	udf 0
2:	b.al 2f
	udf 0
2:	b.nv 2f
	udf 0
2:	adr x30, leaf
	blr x30
	b 2f
	udf 0
2:	subs x10, x10, 1
	b.ne 1b
	mov x30, x9
	succeed

leaf:	ret
bad:	fail
