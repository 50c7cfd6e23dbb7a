/* The sections of scenarios/sequences.c. Each has the total in rdi and the rseq area in rsi. */

/* Label 1 starts the section and 2 ends it; 3 is its descriptor, and 5 a pointer to that. */
.macro function name
	.data
	.balign 32
3:	.quad 0, 1f, 2f - 1f, \name\()_abort
5:	.quad 3b
	.text
	.globl \name, \name\()_abort
	.type \name, @function
\name:
.endm

.macro end name
2:	succeed \name
.endm

.macro succeed name
	mov $1, %eax
	ret
	.long 0x53053053
\name\()_abort:
	xor %eax, %eax
	ret
.endm

.macro add_slowly
	mov (%rdi), %rax
	.rept 40
	imul $1, %rax
	.endr
	inc %rax
.endm

.macro finish name
1:	add_slowly
	mov %rax, (%rdi)
	end \name
.endm

function add_after_a_gap
	lea 3b(%rip), %rax
	mov %rsi, %rdx
	mov %rax, 8(%rdx)
	finish add_after_a_gap

function add_with_a_loaded_descriptor
	mov 5b(%rip), %rax
	mov %rax, 8(%rsi)
	finish add_with_a_loaded_descriptor

function add_through_the_thread_pointer
	sub %fs:0, %rsi
	mov 5b(%rip), %rax
	mov %rax, %fs:8(%rsi)
	finish add_through_the_thread_pointer

function add_with_the_store_inside
1:	lea 3b(%rip), %rax
	mov %rax, 8(%rsi)
	add_slowly
	mov %rax, (%rdi)
	end add_with_the_store_inside

function add_with_two_stores
	lea 3b(%rip), %rax
	mov %rax, 8(%rsi)
1:	add_slowly
	mov %rax, 8(%rdi)
	mov 8(%rdi), %rcx
	mov %rcx, (%rdi)
	end add_with_two_stores

/*
 * To be copied. rdi points at two addresses: 64 bytes into the area, and 16 into a descriptor. The
 * section is the nop.
 */
	.globl announce, announce_section, announce_end
announce:
	mov (%rdi), %rax
	mov 8(%rdi), %rdi
	sub $16, %rdi
	mov %rdi, -56(%rax)
announce_section:
	nop
	ret
announce_end:

function store_and_load
	lea 3b(%rip), %rax
	mov %rax, 8(%rsi)
1:	movq $1, (%rdi)
	mov (%rdx), %rax
	nop
	end store_and_load

	.section .note.GNU-stack, "", @progbits
