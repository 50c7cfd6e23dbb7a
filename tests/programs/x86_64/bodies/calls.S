/*
 * 100 rounds of a direct, a register and a memory call, then recursion 1,000 deep.
 *
 * instructions = 3 + 100 * (3 + 3 + 2) + 2 + 1000 * 3 + 999 + 2
 * branches = 100 * (3 + 3 + 1) + 1 + 1000 * 2 + 999 + 1
 * conditional-branches = 100 + 1000
 * calls = 100 * 3 + 1000
 * syscalls = 0
 * loads = 100 * (1 + 3) + 1000 + 1
 * stores = 1 + 100 * 3 + 1000
 */
#include "body.inc"

function body
	mov $100, %ecx
	lea leaf(%rip), %rdx
	mov %rdx, pointer(%rip)
1:	call leaf
	call *%rdx
	call *pointer(%rip)
	dec %ecx
	jnz 1b
	mov $1000, %ecx
	call recurse
	succeed

recurse:
	dec %ecx
	jz leaf
	call recurse
leaf:	ret

	.lcomm pointer, 8
