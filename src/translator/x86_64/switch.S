/* The moves between translated code, the engine and the kernel. */
#include "translator/engine/offsets.h"
#include "translator/engine/symbols.inc"

#include <asm/unistd.h>

#define SIG_BLOCK 0
#define SIG_UNBLOCK 1

#define SAVED(index) (THREAD_CONTEXT + 8 * (index))
#define SAVED_RAX SAVED(0)
#define SAVED_RBX SAVED(3)
#define SAVED_RSP SAVED(4)
#define SAVED_FLAGS SAVED(16)
#define SAVED_PC SAVED(17)
#define SPILLED_R10 (THREAD_SPILL + 0)
#define SPILLED_R11 (THREAD_SPILL + 8)
#define SPILLED_BLOCK (THREAD_SPILL + 32)

.macro for_registers operation
	\operation rax, 0, 0
	\operation rcx, 1, 2
	\operation rdx, 2, 1
	\operation rbx, 3, 3
	\operation rbp, 5, 6
	\operation rsi, 6, 4
	\operation rdi, 7, 5
	.irp n, 8, 9, 10, 11, 12, 13, 14, 15
	\operation r\n, \n, \n
	.endr
.endm

.macro save name, index, dwarf
	mov %\name, %gs:SAVED(\index)
.endm

.macro load_unless_rbx name, index, dwarf
	.ifnc \name, rbx
	mov SAVED(\index)(%rbx), %\name
	.endif
.endm

/* DW_CFA_expression: the register is saved at an offset from rbx. */
.macro describe name, index, dwarf
	.cfi_escape 0x10, \dwarf, 3, 0x73, SAVED(\index) & 127 | 128, SAVED(\index) >> 7
.endm

/* A handler that runs natively, such as the one that cancels a thread, can unwind from here. */
.macro unwind_through_context
	.cfi_escape 0x0f, 4, 0x73, SAVED_RSP & 127 | 128, SAVED_RSP >> 7, 0x06
	for_registers describe
	describe rip, 17, 16
.endm

/* With the target in r11, and rcx in r10. The epoch must be visible before the table is read. */
.macro look_up
	mov %gs:THREAD_RECALLED, %rcx
	jrcxz 1f
	jmp isa_miss
1:	mov cache_epoch(%rip), %rcx
	xchg %rcx, %gs:THREAD_EPOCH
	mov isa_lookup_table(%rip), %rcx
	mov %r11, %gs:THREAD_SPILL + 32
	movzx %r11w, %r11d
	mov (%rcx,%r11,8), %rcx
	mov %gs:THREAD_SPILL + 32, %r11
	jmp *%rcx
.endm

	.text

function isa_raw_syscall
	mov 8(%rsp), %rax
	mov %rcx, %r10
	syscall
	ret
end isa_raw_syscall

/* Nothing here touches the flags or the program's stack. */
function isa_miss
	.cfi_undefined rip
	mov %r11, %gs:SAVED_PC
	mov %r10, %rcx
	mov %gs:SPILLED_R10, %r10
	mov %gs:SPILLED_R11, %r11
	movq $0, %gs:THREAD_EXIT
label isa_exit
	for_registers save
	mov %rsp, %gs:SAVED_RSP
	mov %gs:THREAD_SELF, %rbx
	mov THREAD_SHIELDED(%rbx), %rcx
	jrcxz 1f
	mov $__NR_rt_sigprocmask, %eax
	mov $SIG_BLOCK, %edi
	lea all_signals(%rip), %rsi
	lea THREAD_UNSHIELDED_MASK(%rbx), %rdx
	mov $8, %r10d
	syscall
1:	mov THREAD_ENGINE_SP(%rbx), %rsp
	pushf
	pop SAVED_FLAGS(%rbx)
	cld
	testb $4, SAVED_FLAGS + 2(%rbx) /* ALIGNMENT_CHECK */
	jz 2f
	push $0
	popf
2:
	mov %rbx, %rdi
	call engine_dispatch
end isa_miss

function isa_enter
	.cfi_signal_frame
	.cfi_undefined rip
	mov %rdi, %rbx
	unwind_through_context
	push SAVED_FLAGS(%rbx)
	popf
	mov SAVED_RSP(%rbx), %rsp
label isa_window_start
	mov THREAD_DEFERRED(%rbx), %rcx
	jrcxz 1f
	mov $__NR_rt_sigprocmask, %eax
	mov $SIG_UNBLOCK, %edi
	lea THREAD_DEFERRED(%rbx), %rsi
	mov $0, %edx
	mov $8, %r10d
	syscall
label isa_released
	movq $0, THREAD_DEFERRED(%rbx)
1:	for_registers load_unless_rbx
	mov %r10, SPILLED_R10(%rbx)
	mov %r11, SPILLED_R11(%rbx)
	mov SAVED_RBX(%rbx), %rbx
	.cfi_remember_state
	.cfi_undefined rip
	jmp *%gs:THREAD_DESTINATION

label isa_load_both_cursors
	mov %gs:THREAD_ADDRESS_CURSOR, %r8
label isa_load_log_cursor
	mov %gs:THREAD_LOG_CURSOR, %r9
	jmp *%gs:SPILLED_BLOCK

label isa_syscall
	mov %gs:THREAD_SELF, %rbx
	.cfi_restore_state
	syscall
label isa_syscall_done
	mov %rax, SAVED_RAX(%rbx)
	mov SAVED(1)(%rbx), %rcx
	mov SAVED(11)(%rbx), %r11
	mov SAVED_RBX(%rbx), %rbx
	.cfi_undefined rip
label isa_lookup
	mov %rcx, %r10
	mov %gs:SAVED_PC, %r11
	look_up
label isa_window_end
end isa_enter

function isa_call_on_engine_stack
	.cfi_undefined rip
	mov THREAD_ENGINE_SP(%rdi), %rsp
	call *%rsi
end isa_call_on_engine_stack

function isa_restorer
	.cfi_undefined rip
	mov $__NR_rt_sigreturn, %eax
	syscall
end isa_restorer

/* long isa_clone(const struct context *context, struct thread *child) */
function isa_clone
	push %rbx
	.cfi_adjust_cfa_offset 8
	push %r12
	.cfi_adjust_cfa_offset 8
	mov %rsi, %rbx
	mov %rsp, %r12
	mov 8 * 0(%rdi), %rax
	mov 8 * 6(%rdi), %rsi
	mov 8 * 2(%rdi), %rdx
	mov 8 * 10(%rdi), %r10
	mov 8 * 8(%rdi), %r8
	mov 8 * 7(%rdi), %rdi
	syscall
	test %rax, %rax
	jz 1f
	pop %r12
	.cfi_adjust_cfa_offset -8
	pop %rbx
	.cfi_adjust_cfa_offset -8
	ret
1:	.cfi_undefined rip
	cmp %rsp, %r12
	je 2f
	mov %rsp, SAVED_RSP(%rbx) /* the program gave the child a stack */
2:	mov THREAD_ENGINE_SP(%rbx), %rsp
	mov %rbx, %rdi
	call clone_started
end isa_clone

/* A region's thread has made the uncounted call whose address is in r11. */
function isa_uncounted_call
	movq $0, %gs:THREAD_INSIDE
	movq $0, %gs:THREAD_EPOCH
	jmp *%r11
end isa_uncounted_call

/*
 * Return from an uncounted call into the cache. Only the result and the callee-saved registers
 * matter. A thread that did not come out through that call may be in a signal handler, and so must
 * stay native.
 */
function isa_uncounted_return
	cmpq $0, %gs:THREAD_INSIDE
	je 1f
	incq %gs:THREAD_LOSSES
	ret
1:	movq $1, %gs:THREAD_INSIDE
	pop %r11
	.cfi_undefined rip
	look_up
end isa_uncounted_return

	.section .rodata
	.balign 8
all_signals:
	.quad -1

	.section .note.GNU-stack, "", @progbits
