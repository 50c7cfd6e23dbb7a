/* How each architecture's assembly defines the engine's hidden symbols. */

.macro label name
	.globl \name
	.hidden \name
\name:
.endm

.macro function name
	.balign 16
	.type \name, %function
	label \name
	.cfi_startproc
.endm

.macro end name
	.cfi_endproc
	.size \name, . - \name
.endm
