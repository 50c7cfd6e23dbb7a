/*
 * Straight code over many pages, then a chain of jumps with nothing between them.
 *
 * instructions = 5000 + 2000 + 2
 * branches = 2000 + 1
 * conditional-branches = 0
 * loads = 1
 * stores = 0
 */
#include "body.inc"

function body
	.rept 5000
	movabs $0x0123456789abcdef, %rax
	.endr
	.rept 2000
	jmp 1f
	ud2
1:
	.endr
	succeed
