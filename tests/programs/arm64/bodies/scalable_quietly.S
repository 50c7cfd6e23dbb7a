/*
 * SVE registers last through the system calls that the translator makes in a region.
 *
 * stepped = 0
 * instructions = 3 + 6 + 2000 + 11 + 6 + 2
 * loads = 1
 * stores = 1
 * modelled = 0
 */
#include "body.inc"

	.arch armv8.2-a+sve
function body
	need id_aa64pfr0_el1, 0xf00000000
	keep_vectors
	addvl x17, sp, -1
	prfb pldl1keep, p1, [x17]
	addvl sp, sp, -1
	st1b z0.b, p1, [x17]
	ld1b z0.b, p1/z, [x17]
	addvl sp, sp, 1
	succeed
