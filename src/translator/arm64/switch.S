/* The moves between translated code, the engine and the kernel. x18 points at the thread. */
#include "cpu.h"
#include "translator/engine/symbols.inc"

#include <asm/unistd.h>

#define SIG_BLOCK 0
#define SIG_UNBLOCK 1
#define PC_COLUMN 96 /* the one that libgcc keeps for an interrupted pc */
#define SVCR s3_3_c4_c2_2
#define SMSTART_SM .inst 0xd503437f
#define BELOW_16 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define BELOW_31 BELOW_16, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30

	.arch armv8-a+sve

.macro pair operation, first, second
	\operation x\first, x\second, [x18, SAVED(\first)]
.endm

/* All but x17, x18 and x30, which are in the context already. */
.macro for_registers pairs, single
	pair \pairs, 0, 1
	pair \pairs, 2, 3
	pair \pairs, 4, 5
	pair \pairs, 6, 7
	pair \pairs, 8, 9
	pair \pairs, 10, 11
	pair \pairs, 12, 13
	pair \pairs, 14, 15
	\single x16, [x18, SAVED(16)]
	pair \pairs, 19, 20
	pair \pairs, 21, 22
	pair \pairs, 23, 24
	pair \pairs, 25, 26
	pair \pairs, 27, 28
	\single x29, [x18, SAVED(29)]
.endm

/* With x1 at the first. It leaves x1 at the predicates, after which comes FFR. */
.macro for_vectors operation
	.irp n, BELOW_31, 31
	\operation z\n, [x1, \n, mul vl]
	.endr
	addvl x1, x1, 16
	addvl x1, x1, 16
	.irp n, BELOW_16
	\operation p\n, [x1, \n, mul vl]
	.endr
.endm

.macro find_own_frame to, thread
	ldr \to, [\thread, THREAD_ENGINE_SP]
	sub \to, \to, OWN_FRAME_SIZE
.endm

.macro to_engine_stack thread
	find_own_frame x2, \thread
	mov sp, x2
	mov x29, 0
.endm

.macro change_mask how
	mov x0, \how
	mov x3, 8
	mov x8, __NR_rt_sigprocmask
	svc 0
.endm

/* DW_CFA_expression: the register is saved at an offset from x18. */
.macro describe dwarf, offset
	.cfi_escape 0x10, \dwarf, 3, 0x82, (\offset & 127) | 128, \offset >> 7
.endm

/* A handler that runs natively, such as the one that cancels a thread, can unwind from here. */
.macro unwind_through_context
	.cfi_escape 0x0f, 4, 0x82, (SAVED_SP & 127) | 128, SAVED_SP >> 7, 0x06
	.irp n, BELOW_31
	describe \n, (THREAD_CONTEXT + 8 * \n)
	.endr
	describe PC_COLUMN, SAVED_PC
.endm

/* With the target in x30. The epoch must be visible before the table is read. */
.macro look_up
	ldr x17, [x18, THREAD_RECALLED]
	cbnz x17, isa_miss
	adrp x17, cache_epoch
	ldr x17, [x17, :lo12:cache_epoch]
	str x17, [x18, THREAD_EPOCH]
	dmb ish
	ldr x17, [x18, SPILL_TABLE]
	bfi x17, x30, 3, 16
	ldr x17, [x17]
	br x17
.endm

	.text

function isa_raw_syscall
	mov x8, x6
	svc 0
	ret
end isa_raw_syscall

/* Nothing here touches the program's stack. */
function isa_miss
	.cfi_undefined x30
	str x30, [x18, SAVED_PC]
	ldr x30, [x18, SAVED(30)]
	str xzr, [x18, THREAD_EXIT]
label isa_exit
	adrp x17, cpu_extensions_used
	ldrb w17, [x17, :lo12:cpu_extensions_used]
	b 1f
label isa_exit_for_syscall /* after which the program expects no more of its vectors */
	mov w17, 0
1:	for_registers stp, str
	mov x0, sp
	stp x30, x0, [x18, SAVED(30)]
	mrs x0, nzcv
	str x0, [x18, SAVED_FLAGS]
	mov x0, 0
	tbz w17, SME_BIT, 2f
	mrs x0, SVCR
	ubfiz x0, x0, STREAMING_BIT, 1
	cbnz x0, 3f
2:	tbz w17, SVE_BIT, 4f
3:	addvl x0, x0, 1
	find_own_frame x1, x18
	add x1, x1, OWN_FRAME_VECTORS
	for_vectors str
	pfalse p0.b
	tbnz x0, STREAMING_BIT, 5f
	rdffr p0.b
5:	str p0, [x1, 16, mul vl]
	mrs x1, fpsr /* which a change of streaming mode resets */
	str w1, [x18, SPILL_VECTORS + 4]
4:	str w0, [x18, SPILL_VECTORS]
	ldr x0, [x18, THREAD_SHIELDED]
	cbz x0, 6f
	adr x1, all_signals
	add x2, x18, THREAD_UNSHIELDED_MASK
	change_mask SIG_BLOCK
6:	to_engine_stack x18
	mov x0, x18
	bl engine_dispatch
end isa_miss

	.balign 8
all_signals:
	.quad -1

function switch_load_vectors
	ldp w2, w3, [x0, SPILL_VECTORS]
	cbz w2, 3f
	find_own_frame x1, x0
	add x1, x1, OWN_FRAME_VECTORS
	tbz w2, STREAMING_BIT, 1f
	SMSTART_SM
	b 2f
1:	addvl x4, x1, 16
	addvl x4, x4, 16
	ldr p0, [x4, 16, mul vl]
	wrffr p0.b
2:	for_vectors ldr
	msr fpsr, x3
3:	ret
end switch_load_vectors

function switch_store_floats
	.irp n, BELOW_31, 31
	str q\n, [x0, 16 * \n]
	.endr
	ret
end switch_store_floats

function switch_to_destination
	.cfi_signal_frame
	.cfi_return_column PC_COLUMN
	mov x18, x0
	unwind_through_context
	isb
	ldr x0, [x18, SAVED_FLAGS]
	msr nzcv, x0
	ldr x0, [x18, SAVED_SP]
	mov sp, x0
label isa_window_start
	ldr x0, [x18, THREAD_DEFERRED]
	cbz x0, 1f
	ldr w0, [x18, SPILL_VECTORS]
	cbnz w0, 2f
	add x1, x18, THREAD_DEFERRED
	mov x2, 0
	change_mask SIG_UNBLOCK
label isa_released
	str xzr, [x18, THREAD_DEFERRED]
1:	for_registers ldp, ldr
	ldr x30, [x18, SAVED(30)]
	ldr x17, [x18, THREAD_DESTINATION]
	sub x17, x17, 4 /* where a block reloads its total */
	br x17

	nop
label isa_syscall
	svc 0
label isa_syscall_done
	str x0, [x18, SAVED(0)]
	nop
label isa_lookup
	ldr x30, [x18, SAVED_PC]
	look_up
label isa_window_end
/* The system call that releases signals would discard the vectors. */
2:	.cfi_undefined PC_COLUMN
	to_engine_stack x18
	mov x0, x18
	bl frame_enter
end switch_to_destination

function isa_call_on_engine_stack
	.cfi_undefined x30
	to_engine_stack x0
	blr x1
end isa_call_on_engine_stack

function switch_sigreturn
	.cfi_undefined x30
	mov sp, x0
label isa_restorer
	mov x8, __NR_rt_sigreturn
	svc 0
end switch_sigreturn

/* long isa_clone(const struct context *context, struct thread *child) */
function isa_clone
	mov x9, x1
	mov x10, sp
	ldr x8, [x0, 8 * 8]
	ldr x4, [x0, 8 * 4]
	ldp x2, x3, [x0, 8 * 2]
	ldp x0, x1, [x0]
	svc 0
	cbz x0, 1f
	ret
1:	.cfi_undefined x30
	mov x0, sp
	cmp x0, x10
	b.eq 2f
	str x0, [x9, SAVED_SP] /* the program gave the child a stack */
2:	to_engine_stack x9
	mov x0, x9
	bl clone_started
end isa_clone

/* A region's thread has made the uncounted call whose address is in x16. */
function isa_uncounted_call
	str xzr, [x18, THREAD_INSIDE]
	add x17, x18, THREAD_EPOCH
	stlr xzr, [x17]
	ldr x18, [x18, SAVED(18)]
	br x16
end isa_uncounted_call

/* Return from an uncounted call into the cache, as the thread in x17. */
function isa_uncounted_return
	ldr x16, [x17, THREAD_INSIDE]
	cbz x16, 1f
	ldr x16, [x17, THREAD_LOSSES] /* it may be in a signal handler, and so must stay native */
	add x16, x16, 1
	str x16, [x17, THREAD_LOSSES]
	ret
1:	str x18, [x17, SAVED(18)]
	mov x18, x17
	mov x16, 1
	str x16, [x18, THREAD_INSIDE]
	str x30, [x18, SAVED(30)]
	look_up
end isa_uncounted_return

	.section .note.GNU-stack, "", %progbits
