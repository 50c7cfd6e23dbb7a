/*
 * Signed return addresses and function pointers, and landing pads.
 *
 * stepped = 0
 * instructions = 3 + 3 + 20 * (5 + 4 + 4 + 2 * 5 + 6 + 4 + 3 + 4 + 2) + 3
 * calls = 20 * 6
 * branches = 1 + 20 * (6 * 2 + 2 + 1 + 1) + 1
 */
#include "body.inc"

	.arch armv8.5-a
function body
	need id_aa64isar1_el1, 0xff0
	mov x9, x30
	mov x10, 20
	mov x18, 7
1:	bl with_hints
	bl with_key_a
	bl with_key_b

	adr x0, leaf
	paciza x0
	blraaz x0
	adr x17, leaf
	pacib x17, x18
	blrab x17, x18
	adr x18, leaf
	mov x17, 3
	pacia x18, x17
	blraa x18, x17

	adr x17, 3f
	pacia1716
	braa x17, x16
3:	bti j
	adr x0, 2f
	pacizb x0
	brabz x0
2:	autia1716
	adr x0, 3b
	require_equal x17, x0
	subs x10, x10, 1
	b.ne 1b
	mov x30, x9
	succeed

with_hints:
	paciasp
	nop
	autiasp
	ret
with_key_a:
	bti c
	paciasp
	retaa
with_key_b:
	bti c
	pacibsp
	retab
leaf:	bti c
	ret
