/*
 * SME's streaming mode and its registers last through the translator's own system calls.
 *
 * stepped = 0
 * instructions = 3 + 1 + 3 + 200 + 5 + 3 + 1 + 2
 */
#include "body.inc"

	.arch armv9-a+sme
function body
	need id_aa64pfr1_el1, 0xf000000
	smstart sm
	index z31.b, 1, 3
	ptrue p1.b
	mov x17, 0
	.rept 200
	b . + 8
	udf 0
	.endr
	index z0.b, 1, 3
	cmpeq p2.b, p1/z, z0.b, z31.b
	incp x17, p2.b
	decb x17
	cbnz x17, bad
	mrs x0, svcr
	require_equal x0, 1
	smstop sm
	succeed

bad:	fail
