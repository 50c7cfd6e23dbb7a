/* What uncounted calls share (uncounted.h), and the library's question to an outer translator. */
#include "translator/markers.h"

#define MARKER(number) .byte 0x0f, 0x1f, 0x84, 0x00; .long TRANSLATOR_MARKER_BASE + number

	.text
	.balign 16
	.globl translator_uncounted_call
	.hidden translator_uncounted_call
	.type translator_uncounted_call, @function
/* The body's address is in r11. */
translator_uncounted_call:
	.cfi_startproc
	sub $8, %rsp
	.cfi_adjust_cfa_offset 8
	call *%r11
	add $8, %rsp
	.cfi_adjust_cfa_offset -8
	mov translator_held@gottpoff(%rip), %rcx
	cmpq $0, %fs:(%rcx)
	jne isa_uncounted_return
	MARKER(TRANSLATOR_MARKER_UNCOUNTED_RETURN)
	ret
	.cfi_endproc
	.size translator_uncounted_call, . - translator_uncounted_call

	.globl isa_query
	.hidden isa_query
	.type isa_query, @function
isa_query:
	.cfi_startproc
	MARKER(TRANSLATOR_MARKER_QUERY)
	ret
	.cfi_endproc
	.size isa_query, . - isa_query

	.section .note.GNU-stack, "", @progbits
