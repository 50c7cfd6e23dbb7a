/* Flags and the red zone live across every kind of block boundary. */
#include "body.inc"

/* Each of these must leave every flag alone, though some look as if they write them. */
.macro crossings
	cross "jmp 1f"
	cross "jo 1f"
	cross "jrcxz 1f"
	cross "loop 1f"
	cross "lea 1f(%rip), %rax; jmp *%rax"
	cross "lea -128(%rsp), %rsp; call leaf; lea 128(%rsp), %rsp"
	cross "lea -128(%rsp), %rsp; lea leaf(%rip), %rax; call *%rax; lea 128(%rsp), %rsp"
	cross getppid
	.irp keeper, "shl %cl, %rax", "sar %cl, %eax", "rol %cl, %rax", "shld %cl, %rdx, %rax", \
		"shl $0, %rax", "shl $32, %eax", "shr $64, %rax", "repe cmpsb", "repne scasb", \
		"not %rax"
	cross "jmp 2f; 2: \keeper; jmp 1f"
	cross "lea 2f(%rip), %rax; jmp *%rax; 2: \keeper; jrcxz 1f"
	.endr
.endm

.macro getppid
	system SYS_getppid
.endm

/* Leave the six arithmetic flags in ax. */
.macro read_flags
	lahf
	seto %al
.endm

.macro cross code
	call load_flags
	mov %r8, -8(%rsp)
	mov %r8, -16(%rsp)
	mov %r8, -128(%rsp)
	\code
1:	read_flags
	cmp %ax, %r8w
	require e
	.irp offset, -8, -16, -128
	cmp %r8, \offset(%rsp)
	require e
	.endr
.endm

function body
	mov $0xd701, %r8d /* all set */
	call all
	mov $0x0200, %r8d /* all clear */
	call all

	/* inc keeps the carry, and the direction flag outlives a call. */
	stc
	jmp 1f
1:	inc %eax
	jmp 1f
1:	require c
	std
	lea leaf(%rip), %rax
	call *%rax
	mov %rsp, %rsi
	lodsb
	cld
	cmp %rsp, %rsi
	require b
	succeed

all:	crossings
leaf:	ret

load_flags:
	mov %r8d, %eax
	xor %ecx, %ecx
	add $0x7f, %al
	sahf
	ret
