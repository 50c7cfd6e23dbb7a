/* What uncounted calls share (uncounted.h), and the library's question to an outer translator. */
#include "translator/markers.h"

	.text
	.balign 16
	.globl translator_uncounted_call
	.hidden translator_uncounted_call
	.type translator_uncounted_call, %function
/* The body's address is in x16. */
translator_uncounted_call:
	.cfi_startproc
	stp x29, x30, [sp, -16]!
	.cfi_def_cfa_offset 16
	.cfi_offset x29, -16
	.cfi_offset x30, -8
	mov x29, sp
	blr x16
	ldp x29, x30, [sp], 16
	.cfi_def_cfa_offset 0
	.cfi_restore x29
	.cfi_restore x30
	mrs x16, tpidr_el0
	adrp x17, :gottprel:translator_held
	ldr x17, [x17, :gottprel_lo12:translator_held]
	ldr x17, [x16, x17]
	cbz x17, 1f
	b isa_uncounted_return
1:	.inst TRANSLATOR_MARKER_WORD(TRANSLATOR_MARKER_UNCOUNTED_RETURN)
	ret
	.cfi_endproc
	.size translator_uncounted_call, . - translator_uncounted_call

	.globl isa_query
	.hidden isa_query
	.type isa_query, %function
isa_query:
	.cfi_startproc
	.inst TRANSLATOR_MARKER_WORD(TRANSLATOR_MARKER_QUERY)
	ret
	.cfi_endproc
	.size isa_query, . - isa_query

	.section .note.GNU-stack, "", %progbits
