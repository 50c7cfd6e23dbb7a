/*
 * Makes a whole program of a body, and adds:
 *
 * instructions = 4
 * branches = 1
 * calls = 1
 * syscalls = 1
 * stores = 1
 */
#include "body.inc"

function _start
	call body
	mov %eax, %edi
	system SYS_exit_group
