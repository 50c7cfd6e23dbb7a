/* What each architecture's folder provides, beside its machine.h. */
#ifndef TRANSLATOR_ENGINE_ISA_H
#define TRANSLATOR_ENGINE_ISA_H

#include "translator/engine/thread.h"

#include <linux/seccomp.h>
#include <signal.h>
#include <ucontext.h>

struct builder;
struct chunk;
struct exit;
struct access;
struct facts;
struct instruction;
struct query;
struct rseq_cs;
struct section;
struct snapshot;

/* Set-up, called natively. Return: false if there is no memory. */
bool isa_init(void);

/* What the decoder has learned. */
void isa_snapshot(struct snapshot *snapshot);

/* The register through which translated code finds its thread. A new thread inherits it. */
void isa_bind_thread(struct thread *thread);
/* Called natively. Return: whether that register can be set here, as some sandboxes forbid. */
bool isa_can_bind(void);
/* Return: the system calls that this CPU needs for its registers, up to one with the number 0. */
const struct seccomp_data *isa_needed_calls(void);
/* For signal handlers, which may have interrupted anything. */
struct thread *isa_bound_thread(void);
/* Return: what the register holds, where the program could have a use for it; else 0. */
uintptr_t isa_thread_register(void);
/* A cheap test that the program has not taken the register since @thread was bound. */
bool isa_still_bound(const struct thread *thread);

/* Decoding, under the lock. The end gives back the registers that it has borrowed. */
void isa_decode_end(void);
/* Return: false unless an instruction that can be translated lies within @available bytes. */
bool isa_decode(struct instruction *instruction, uintptr_t pc, size_t available);
/* Only for the models and for writable code, as it takes much longer. */
void isa_describe(const struct instruction *instruction, struct facts *facts);
/* Whether the instruction at @pc, which could not be decoded, would disturb the thread's state. */
bool isa_uses_thread_register(uintptr_t pc, size_t available);

/* Emitting, at the builder's cursor. */
/* Choose the chunk's block state, and write its ways to the engine. Return: their size. */
size_t isa_emit_chunk_start(struct chunk *chunk);
void isa_write_jump(void *code, uintptr_t target);
/* With @pad, indirect branches can land here. The first @verify instructions are checked. */
void isa_emit_entry(struct builder *builder, const struct instruction *first, bool pad,
		    size_t verify);
/* These two serve own_stores.h. Whether @store may write elsewhere than its facts say. */
bool isa_stores_beyond_operand(const struct instruction *store);
/* Leave by EXIT_NEAR_STORE if the address of @access is within NEAR_CODE of @store. */
void isa_emit_store_test(struct builder *builder, const struct instruction *store,
			 const struct access *access);
/* Leave by EXIT_LOG_FULL unless the log has room for a path that starts at @first. */
void isa_emit_log_test(struct builder *builder, const struct instruction *first);
/* Leave by EXIT_CALL_OUT. The engine comes back to ISA_CALL_OUT_SIZE bytes after its branch. */
void isa_emit_call_out(struct builder *builder, uintptr_t pc);
void isa_emit_block(struct builder *builder, const struct instruction *first);
void isa_emit_jump(struct builder *builder, uintptr_t target);
/* Return to native code at @pc, the start of an uncounted call. */
void isa_emit_uncounted_call(struct builder *builder, uintptr_t pc);
/* Point @exit at @code, or with 0 at the dispatcher, while other threads may be running it. */
void isa_link(struct exit *exit, uintptr_t code);
/* Make newly written code visible to every core. */
void isa_publish(uintptr_t code, size_t size);

/* Restartable sequences */
/* Return: a bit for each general register that @instruction may change, as in its mentions. */
uint64_t isa_registers_changed(const struct instruction *instruction);
/* Whether it reads the thread pointer, or stores relative to that. */
bool isa_finds_thread_area(const struct instruction *instruction);
bool isa_may_store_pointer(const struct instruction *instruction);
/* Whether the four bytes at @code seem to be what an instruction loads into a register. */
bool isa_is_constant(const uint8_t *code);
/* Make @descriptor the thread's. */
void isa_emit_section_start(struct builder *builder, const struct rseq_cs *descriptor);
/*
 * A block of one instruction. Count it, and leave by EXIT_ABORTED if the thread has no descriptor.
 * Any @guard is filled in to cover the rest. Return: false if it could not cover the instruction.
 */
bool isa_emit_guarded(struct builder *builder, const struct instruction *instruction,
		      const struct section *section, struct rseq_cs *guard);

/* The heads of the lists of pads, and the end of every list. */
extern HIDDEN uintptr_t *isa_lookup_table;
extern HIDDEN const char isa_miss[];

/* Make the thread's destination @code, which is in @chunk and between blocks. */
void isa_aim_at(struct thread *thread, const struct chunk *chunk, uintptr_t code);
/*
 * Load the context and jump to the thread's destination: a block, native code, isa_lookup, or
 * isa_syscall, which makes the context's system call and goes on to isa_lookup.
 *
 * From isa_window_start to isa_window_end the thread is on the program's stack and the context is
 * whole, so a signal can be delivered there. Deferred signals arrive at isa_released.
 */
NORETURN void isa_enter(struct thread *thread);
extern HIDDEN const char isa_window_start[], isa_released[], isa_syscall[], isa_syscall_done[],
	isa_lookup[], isa_window_end[];

/* Make the context's system call. The child calls clone_started() on @child's stack. */
long isa_clone(const struct context *context, struct thread *child);

/* Signals */
void isa_read_frame(struct context *context, const ucontext_t *frame);
void isa_write_frame(ucontext_t *frame, const struct context *context);
/*
 * Undo the half-done work that a mark's @state describes, in the interrupted @context, whose pc
 * has been set to the program's instruction. @code is where it really was.
 * Return: 0, or an address in the cache that the thread was only jumping to.
 */
uintptr_t isa_recover(struct thread *thread, struct context *context, unsigned state,
		      uintptr_t code);
/*
 * Set up the context as the kernel would to run @handler on @frame. @record is the frame record of
 * the function that the kernel called: the frame pointer and return address that it was given.
 */
void isa_call_handler(struct thread *thread, uintptr_t handler, int number, siginfo_t *info,
		      ucontext_t *frame, const uintptr_t *record);
ucontext_t *isa_frame_to_return_from(const struct context *context);
/* Have the kernel restore @frame, and arrive at isa_window_start. */
NORETURN void isa_sigreturn(struct thread *thread, ucontext_t *frame);
extern HIDDEN const char isa_restorer[];

/* System calls that only this architecture has. Return: whether the call has been made. */
bool isa_own_syscall(struct thread *thread);
/* Give the context what a system call leaves in registers, apart from its result. */
void isa_syscall_effects(struct context *context);

/* Natively this does nothing; an outer translator fills in @query. */
void isa_query(struct query *query);

/* The stable CPU */
#define STABLE_CPUS 4
const char *isa_stable_name(void);
/* Return: the lines of /proc/cpuinfo that say what it is, with no newline at the end. */
const char *isa_stable_description(void);
/* Carry out the FLOW_EMULATED instruction that ends at the context's pc. */
void isa_emulate(struct thread *thread);
/* Return: what a stable run shows for AT_HWCAP, AT_HWCAP2 or AT_MINSIGSTKSZ. */
uint64_t isa_stable_auxv(uint64_t type);

NORETURN void isa_call_on_engine_stack(struct thread *thread, void (*function)(struct thread *));
/* Clear the registers, as exec does. */
void isa_start_program(struct thread *thread, uintptr_t pc, uintptr_t sp);

#endif
