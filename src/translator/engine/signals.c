#include "translator/engine/signals.h"

#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/log.h"
#include "translator/engine/recover.h"
#include "translator/engine/rseq.h"
#include "translator/engine/sandbox.h"
#include "translator/engine/spare_stack.h"
#include "translator/engine/syscalls.h"
#include "translator/engine/write_traps.h"

#define MASK_SIZE sizeof(uint64_t)
#define FIRST_QUEUED_SIGNAL 32
#define KERNEL_SA_RESTORER 0x04000000
#define ADJUSTED_FLAGS ((uint64_t)SA_SIGINFO | (uint32_t)SA_RESETHAND)
/* Besides faults, these dump core. */
#define CORE_SIGNALS                                                                            \
	(SIGNAL_BIT(SIGABRT) | SIGNAL_BIT(SIGQUIT) | SIGNAL_BIT(SIGSYS) | SIGNAL_BIT(SIGXCPU) | \
	 SIGNAL_BIT(SIGXFSZ))
#define DEFAULT ((uintptr_t)SIG_DFL)

struct action process_actions[SIGNAL_COUNT];

static void on_signal(int number, siginfo_t *info, void *frame);

static bool is_fault(int number)
{
	return SIGNAL_BIT(number) & FAULT_SIGNALS;
}

static bool has_handler(const struct action *action)
{
	return action->handler != DEFAULT && action->handler != (uintptr_t)SIG_IGN;
}

static bool is_ours(const struct action *action)
{
	return action->handler == (uintptr_t)on_signal;
}

static long kernel_action(int number, const struct action *wanted, struct action *old)
{
	return sys(SYS_rt_sigaction, number, wanted, old, MASK_SIZE);
}

/* The first process of a PID namespace is deaf to signals that have no handler. */
static bool is_init(void)
{
	return sys(SYS_getpid) == 1;
}

/* A run also catches signals that dump core, to correct the counts and the core's registers. */
static bool should_stand_in(int number, const struct action *action)
{
	if (engine.regions)
		return (is_fault(number) || engine.all_handlers) && has_handler(action);
	if (action->handler != DEFAULT)
		return has_handler(action);
	return is_fault(number) || (SIGNAL_BIT(number) & CORE_SIGNALS && !is_init());
}

static long install(struct action *actions, int number, struct action action)
{
	if (!should_stand_in(number, &action))
		return kernel_action(number, &action, NULL);
	actions[number] = action;
	/* A deferred signal comes twice, so the engine resets the program's handlers itself. */
	action.flags &= ~ADJUSTED_FLAGS;
	if (action.handler == DEFAULT)
		action = (struct action){ .flags = KERNEL_SA_RESTORER | SA_ONSTACK |
						   (uint32_t)SA_RESETHAND,
					  .restorer = (uintptr_t)isa_restorer };
	action.handler = (uintptr_t)on_signal;
	action.flags |= SA_SIGINFO;
	return kernel_action(number, &action, NULL);
}

static long current_action(const struct action *actions, int number, struct action *action)
{
	long result = kernel_action(number, NULL, action);

	if (result || !is_ours(action))
		return result;
	if (actions[number].handler == DEFAULT) {
		*action = actions[number];
		return 0;
	}
	action->handler = actions[number].handler;
	action->flags =
		(action->flags & ~ADJUSTED_FLAGS) | (actions[number].flags & ADJUSTED_FLAGS);
	return 0;
}

static int take_signal(uint64_t *signals)
{
	int number = __builtin_ctzll(*signals) + 1;

	*signals &= *signals - 1;
	return number;
}

uint64_t signals_adopt(struct action *actions, uint64_t signals)
{
	uint64_t adopted = 0;

	while (signals) {
		int number = take_signal(&signals);
		struct action action;

		if (kernel_action(number, NULL, &action) == 0 &&
		    (is_ours(&action) ||
		     (should_stand_in(number, &action) && install(actions, number, action) == 0)))
			adopted |= SIGNAL_BIT(number);
	}
	return adopted;
}

void signals_new_process(struct action *actions, bool reset)
{
	if (reset) {
		signals_adopt(actions, FAULT_SIGNALS | CORE_SIGNALS);
		if (!engine.regions)
			spare_stack_set_up();
		return;
	}
	for (uint64_t signals = is_init() ? CORE_SIGNALS : 0; signals;) {
		int number = take_signal(&signals);

		if (actions[number].handler == DEFAULT)
			signals_release(actions, SIGNAL_BIT(number));
	}
}

bool signals_any_handled(const struct action *actions)
{
	for (int number = 1; number < SIGNAL_COUNT; number++)
		if (has_handler(&actions[number]))
			return true;
	return false;
}

bool signals_always_caught(int number)
{
	struct action action;

	return current_action(process_actions, number, &action) == 0 && has_handler(&action) &&
	       !(action.flags & (uint32_t)SA_RESETHAND);
}

void signals_release(struct action *actions, uint64_t signals)
{
	while (signals) {
		int number = take_signal(&signals);
		struct action displaced;

		/* Native code may have put in a handler of its own meanwhile. */
		if (kernel_action(number, &actions[number], &displaced) == 0 &&
		    !is_ours(&displaced))
			kernel_action(number, &displaced, NULL);
	}
}

void signals_release_all(struct action *actions)
{
	for (int number = 1; number < SIGNAL_COUNT; number++) {
		struct action action;

		if (kernel_action(number, NULL, &action) == 0 && is_ours(&action))
			kernel_action(number, &actions[number], NULL);
	}
}

uint64_t signals_unadopted(uint64_t signals)
{
	uint64_t found = 0;

	while (signals) {
		int number = take_signal(&signals);
		struct action action;

		if (kernel_action(number, NULL, &action) == 0 && has_handler(&action) &&
		    !is_ours(&action))
			found |= SIGNAL_BIT(number);
	}
	return found;
}

long signals_sigaction(struct thread *thread, int number, const struct action *wanted,
		       struct action *old, size_t size)
{
	struct action previous, action;

	if (size != MASK_SIZE)
		return -EINVAL;
	if (wanted && !user_readable(wanted, sizeof(*wanted)))
		return -EFAULT;
	if (wanted && has_handler(wanted) && !engine.regions && !sandbox_allows(NEED_HANDLERS))
		syscall_leave(thread, ESCAPE_FILTER);
	long result = current_action(thread->signal.actions, number, &previous);

	if (result == -EPERM)
		syscall_leave(thread, ESCAPE_FILTER);
	if (result == 0 && wanted) {
		action = *wanted;
		result = install(thread->signal.actions, number, action);
	}
	/* The kernel writes there first, to find out whether it can be written. */
	if (result == 0 && old && (result = kernel_action(number, NULL, old)) == 0)
		*old = previous;
	return result;
}

void signals_block(struct thread *thread)
{
	uint64_t all = UINT64_MAX, old = 0;

	if (sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, MASK_SIZE) == 0)
		thread->deferred |= ~old;
}

static bool on_alternate_stack(const struct thread *thread)
{
	return context_sp(&thread->context) - thread->signal.alternate_stack <
	       thread->signal.alternate_stack_size;
}

/*
 * The kernel knows by the stack pointer alone whether the alternate stack is in use, and would
 * write over it if a signal came while on the engine's stack. So a thread that is on it is
 * "shielded": it blocks all signals before it leaves the cache.
 */
void signals_note_dispatch(struct thread *thread)
{
	if (!thread->shielded)
		return;
	thread->deferred |= ~thread->unshielded_mask;
	thread->shielded = engine.regions || on_alternate_stack(thread);
}

void signals_sigreturn(struct thread *thread)
{
	ucontext_t *frame = isa_frame_to_return_from(&thread->context);

	if (!user_readable(frame, offsetof(ucontext_t, uc_mcontext) + ISA_FRAME_REGISTERS_SIZE))
		return;
	signals_block(thread);
	thread->deferred = 0; /* the frame has the mask to go on with */
	log_notify(thread, LOG_HANDLER_RETURNED, (uintptr_t)frame);
	if (engine.client->handler_returned)
		engine.client->handler_returned(thread, frame);
	rseq_interrupt(thread); /* the handler may have left a section of its own there */
	isa_read_frame(&thread->context, frame);
	thread->destination = (uintptr_t)isa_lookup;
	isa_sigreturn(thread, frame);
}

static bool send_to_self(int number, const siginfo_t *info)
{
	return sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), number, info) == 0;
}

/* Put @info back at the head of the thread's queue, by moving the others round behind it. */
static bool send_first(int number, const siginfo_t *info)
{
	static const siginfo_t divider = { .si_code = SI_QUEUE,
					   .si_value.sival_ptr = (void *)&divider };
	static const struct timespec no_wait;
	uint64_t only = SIGNAL_BIT(number);
	siginfo_t other;

	if (!send_to_self(number, &divider))
		return false;
	bool sent = send_to_self(number, info);

	while (sys(SYS_rt_sigtimedwait, &only, &other, &no_wait, MASK_SIZE) == number &&
	       other.si_value.sival_ptr != &divider)
		send_to_self(number, &other);
	return sent;
}

/*
 * The thread is in the engine. Leave the signal pending and blocked, for isa_enter() to release.
 * Return: false if the kernel would not take it back.
 */
static bool defer(struct thread *thread, int number, const siginfo_t *info, ucontext_t *frame)
{
	uint64_t all = UINT64_MAX;

	sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, MASK_SIZE);
	if (!(number >= FIRST_QUEUED_SIGNAL ? send_first : send_to_self)(number, info))
		return false;
	*(uint64_t *)&frame->uc_sigmask |= SIGNAL_BIT(number);
	thread->deferred |= SIGNAL_BIT(number);
	thread->signal.put_off = true;
	return true;
}

/* The kernel has restored the default action, which it takes as soon as the handler returns. */
static void die(struct thread *thread, int number, const siginfo_t *info, ucontext_t *frame)
{
	*(uint64_t *)&frame->uc_sigmask &= ~SIGNAL_BIT(number);
	if (send_to_self(number, info) ||
	    sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), number) == 0 ||
	    sys(SYS_kill, sys(SYS_getpid), number) == 0)
		return;
	/* An instruction that faulted will do so again. For the rest, there is only another signal.
	 */
	if (!is_fault(number) || number == SIGTRAP || info->si_code <= 0)
		__builtin_trap();
	if (thread)
		engine_let_go(thread, ESCAPE_FILTER);
}

static bool show_program_state(struct thread *thread, int number, siginfo_t *info,
			       ucontext_t *frame)
{
	struct context context;

	isa_read_frame(&context, frame);
	const char *code = (const char *)context.pc;

	if (!recover(thread, &context))
		return false;
	log_flush(thread); /* the signal may be the end of the thread */
	if ((is_fault(number) || number == SIGSYS) && info->si_code > 0 && info->si_addr == code)
		info->si_addr = (void *)context.pc;
	const struct section *section = rseq_section_at(context.pc);

	if (section)
		context.pc = section->abort;
	thread->context = context;
	isa_write_frame(frame, &context);
	/* What the engine was holding back is no part of the program's mask. */
	if (code >= isa_window_start && code <= isa_released)
		*(uint64_t *)&frame->uc_sigmask &= ~thread->deferred;
	return true;
}

static NORETURN void run_handler(struct thread *thread, const struct action *action, int number,
				 siginfo_t *info, ucontext_t *frame, const uintptr_t *record)
{
	uint64_t blocked = action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));

	__atomic_fetch_and(&thread->deferred, ~blocked, __ATOMIC_RELAXED);
	if (thread->signal.hides_blocked_fault)
		*(uint64_t *)&frame->uc_sigmask |= SIGNAL_BIT(SIGSEGV);
	traps_review_mask(thread);
	isa_call_handler(thread, action->handler, number, info, frame, record);
	if (engine.client->handler_entered && !is_fault(number))
		engine.client->handler_entered(thread, frame);
	log_notify(thread, LOG_HANDLER_ENTERED, (uintptr_t)frame);
	if ((uintptr_t)frame - (uintptr_t)frame->uc_stack.ss_sp < frame->uc_stack.ss_size) {
		thread->signal.alternate_stack = (uintptr_t)frame->uc_stack.ss_sp;
		thread->signal.alternate_stack_size = frame->uc_stack.ss_size;
		thread->shielded = true;
	}
	engine_resume(thread);
}

/* Return only if this SIGSEGV is for the program's @action, which may have become the default. */
static void sort_out_fault(struct thread *thread, struct action *action, siginfo_t *info,
			   ucontext_t *frame)
{
	bool hidden = thread->signal.hides_blocked_fault;

	if (!traps_are_in_use())
		return;
	signals_block(thread);
	if (!traps_take_fault(info)) {
		if (!hidden)
			return;
		/* The program has it blocked: a fault kills, and one that was sent must wait. */
		traps_stop(thread);
		if (info->si_code > 0) {
			*action = (struct action){ .handler = DEFAULT };
			kernel_action(SIGSEGV, action, NULL);
			return;
		}
		*(uint64_t *)&frame->uc_sigmask |= SIGNAL_BIT(SIGSEGV);
		send_to_self(SIGSEGV, info);
	}
	thread->deferred = 0; /* the frame has the mask to go on with */
	thread->destination = (uintptr_t)isa_lookup;
	isa_sigreturn(thread, frame);
}

static void on_signal(int number, siginfo_t *info, void *frame)
{
	struct thread *thread = engine.client->current();
	struct action *actions = thread ? thread->signal.actions : process_actions;
	struct action action = actions[number];
	bool stays_native = engine.regions && !is_fault(number);
	bool translated =
		thread && !stays_native && show_program_state(thread, number, info, frame);

	if (translated && number == SIGSEGV)
		sort_out_fault(thread, &action, info, frame);
	/*
	 * A program that steps itself would get nowhere, as each trap undoes the step before it.
	 * The first is over an instruction of the engine's own, and so is not reported.
	 */
	if (translated && number == SIGTRAP && info->si_code == TRAP_TRACE) {
		engine_let_go(thread, ESCAPE_INSTRUCTION);
		thread->context.pc = 0; /* so that recover() does not take it back */
		return;
	}
	if (action.handler == DEFAULT) {
		die(thread, number, info, frame);
		return;
	}
	if (thread && !translated && !engine.regions && !thread->native) {
		if (defer(thread, number, info, frame))
			return;
		/* Rather than lose the signal, its handler runs natively. */
		SWAP_IF(engine.given_up, ESCAPE_NONE, ESCAPE_FILTER);
	}
	if (action.flags & (uint32_t)SA_RESETHAND)
		install(actions, number,
			(struct action){ DEFAULT, action.flags, action.restorer, action.mask });
	if (translated)
		run_handler(thread, &action, number, info, frame, __builtin_frame_address(0));
	if (thread && stays_native)
		FETCH_ADD(thread->region.native_handlers, 1);
	((void (*)(int, siginfo_t *, void *))action.handler)(number, info, frame);
	if (thread && stays_native)
		FETCH_ADD(thread->region.native_handlers, -1);
}
