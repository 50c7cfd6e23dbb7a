/* The functions of known length that scenario.h declares. */
#include "body.inc"

function spin
	.cfi_startproc
1:	subs x0, x0, 1
	b.ne 1b
	ret
	.cfi_endproc
function spin_end

function load
	.cfi_startproc
	nop
function load_site
	ldr w0, [x0]
	ret
	.cfi_endproc

function invalid
	nop
function invalid_site
	udf 0

function jump_forever
	.cfi_startproc
	adr x0, 1f
1:	br x0
	.cfi_endproc

	.balign 65536
function patchable
	mov w0, 1
	ret
	.balign 65536
