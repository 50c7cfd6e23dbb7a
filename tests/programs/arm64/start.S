/*
 * Makes a whole program of a body, and adds:
 *
 * instructions = 3
 * branches = 1
 * calls = 1
 * syscalls = 1
 */
#include "body.inc"

function _start
	bl body
	system SYS_exit_group
