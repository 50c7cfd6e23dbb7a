/* The functions of known length that scenario.h declares. */
#include "body.inc"

function spin
	.cfi_startproc
1:	dec %rdi
	jnz 1b
	ret
	.cfi_endproc
function spin_end

function load
	.cfi_startproc
	mov $1, %eax
function load_site
	mov (%rdi), %eax
	ret
	.cfi_endproc

function invalid
	nop
function invalid_site
	ud2

function jump_forever
	.cfi_startproc
	lea 1f(%rip), %rax
1:	jmp *%rax
	.cfi_endproc

	.balign 4096
function patchable
	mov $1, %eax
	ret
	.balign 4096
