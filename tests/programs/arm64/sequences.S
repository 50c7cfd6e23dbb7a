/* The sections of scenarios/sequences.c. Each has the total in x0 and the rseq area in x1. */

/* Label 1 starts the section and 2 ends it; 3 is its descriptor, and 5 a pointer to that. */
.macro function name
	.data
	.balign 32
3:	.quad 0, 1f, 2f - 1f, \name\()_abort
5:	.quad 3b
	.text
	.globl \name, \name\()_abort
	.type \name, %function
\name:
.endm

.macro end name
2:	succeed \name
.endm

.macro succeed name
	mov x0, 1
	ret
	.inst 0xd428bc00
\name\()_abort:
	mov x0, 0
	ret
.endm

.macro take_address
	adrp x9, 3b
	add x9, x9, :lo12:3b
.endm

.macro load_address
	adrp x9, 5b
	ldr x9, [x9, :lo12:5b]
.endm

.macro add_slowly
	ldr x9, [x0]
	.rept 40
	ror x9, x9, 32
	.endr
	add x9, x9, 1
.endm

.macro finish name
1:	add_slowly
	str x9, [x0]
	end \name
.endm

function add_after_a_gap
	take_address
	mov x10, x1
	str x9, [x10, 8]
	finish add_after_a_gap

function add_with_a_loaded_descriptor
	load_address
	str x9, [x1, 8]
	finish add_with_a_loaded_descriptor

function add_through_the_thread_pointer
	mrs x10, tpidr_el0
	sub x1, x1, x10
	add x1, x1, 8
	load_address
	str x9, [x10, x1]
	finish add_through_the_thread_pointer

function add_with_the_store_inside
1:	take_address
	str x9, [x1, 8]
	add_slowly
	str x9, [x0]
	end add_with_the_store_inside

function add_with_two_stores
	take_address
	str x9, [x1, 8]
1:	add_slowly
	str x9, [x0, 8]
	ldr x17, [x0, 8]
	str x17, [x0]
	end add_with_two_stores

/*
 * To be copied. x0 points at two addresses: 64 bytes into the area, and 16 into a descriptor. The
 * section is the nop.
 */
	.globl announce, announce_section, announce_end
announce:
	ldp x9, x0, [x0]
	sub x9, x9, 64
	sub x0, x0, 16
	str x0, [x9, 8]
announce_section:
	nop
	ret
announce_end:

function store_and_load
	take_address
	str x9, [x1, 8]
1:	mov x9, 1
	str x9, [x0]
	ldr x9, [x2]
	nop
	end store_and_load

	.section .note.GNU-stack, "", %progbits
