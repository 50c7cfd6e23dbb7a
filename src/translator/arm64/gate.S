/* What every gate shares (gate.h), and the library's question to an outer translator. */
#include "translator/gate.h"

	.text
	.balign 16
	.globl translator_gate
	.hidden translator_gate
	.type translator_gate, %function
/* The body's address is in x16. */
translator_gate:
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
	b isa_gate_enter
1:	.inst TRANSLATOR_MARKER_WORD(TRANSLATOR_MARKER_GATE_RETURN)
	ret
	.cfi_endproc
	.size translator_gate, . - translator_gate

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
