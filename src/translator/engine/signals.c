#include "translator/engine/signals.h"

#include "translator/engine/engine.h"
#include "translator/engine/isa.h"
#include "translator/engine/recover.h"
#include "translator/engine/rseq.h"

#define MASK_SIZE sizeof(uint64_t)
#define FIRST_QUEUED_SIGNAL 32
#define KERNEL_SA_RESTORER 0x04000000
#define ADJUSTED_FLAGS ((uint64_t)SA_SIGINFO | (uint32_t)SA_RESETHAND)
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

/* A run also catches fatal faults, to correct the counts before it dies. */
static bool should_stand_in(int number, const struct action *action)
{
	if (engine.regions)
		return is_fault(number) && has_handler(action);
	return has_handler(action) || (is_fault(number) && action->handler == DEFAULT);
}

static long install(struct action *actions, int number, struct action action)
{
	if (should_stand_in(number, &action)) {
		actions[number] = action;
		if (action.handler == DEFAULT)
			action = (struct action){ .flags = KERNEL_SA_RESTORER | SA_ONSTACK,
						  .restorer = (uintptr_t)isa_restorer };
		action.handler = (uintptr_t)on_signal;
		/* A deferred signal comes twice, so the engine resets the action itself. */
		action.flags = (action.flags & ~ADJUSTED_FLAGS) | SA_SIGINFO;
	}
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
	long result = current_action(thread->actions, number, &previous);

	if (result == 0 && wanted) {
		action = *wanted;
		result = install(thread->actions, number, action);
	}
	/* The kernel writes there first, to find out whether it can be written. */
	if (result == 0 && old && (result = kernel_action(number, NULL, old)) == 0)
		*old = previous;
	return result;
}

void signals_block(struct thread *thread)
{
	uint64_t all = UINT64_MAX, old = 0;

	sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, &old, MASK_SIZE);
	thread->deferred |= ~old;
}

static bool on_alternate_stack(const struct thread *thread)
{
	return context_sp(&thread->context) - thread->alternate_stack <
	       thread->alternate_stack_size;
}

/*
 * The kernel knows by the stack pointer alone whether the alternate stack is in use, and would
 * write over it if a signal came while on the engine's stack. Hence the shield.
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
	if (engine.client->handler_returned)
		engine.client->handler_returned(thread, frame);
	rseq_interrupt(thread); /* the handler may have left a section of its own there */
	isa_read_frame(&thread->context, frame);
	thread->destination = (uintptr_t)isa_lookup;
	isa_sigreturn(thread, frame);
}

static void send_to_self(int number, const siginfo_t *info)
{
	sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), number, info);
}

/* Put @info back at the head of the thread's queue, by moving the others round behind it. */
static void send_first(int number, const siginfo_t *info)
{
	static const siginfo_t divider = { .si_code = SI_QUEUE,
					   .si_value.sival_ptr = (void *)&divider };
	static const struct timespec no_wait;
	uint64_t only = SIGNAL_BIT(number);
	siginfo_t other;

	send_to_self(number, &divider);
	send_to_self(number, info);
	while (sys(SYS_rt_sigtimedwait, &only, &other, &no_wait, MASK_SIZE) == number &&
	       other.si_value.sival_ptr != &divider)
		send_to_self(number, &other);
}

/* The thread is in the engine. Leave the signal pending and blocked, for isa_enter() to release. */
static void defer(struct thread *thread, int number, const siginfo_t *info, ucontext_t *frame)
{
	uint64_t all = UINT64_MAX;

	sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, MASK_SIZE);
	*(uint64_t *)&frame->uc_sigmask |= SIGNAL_BIT(number);
	thread->deferred |= SIGNAL_BIT(number);
	thread->put_off = true;
	if (number >= FIRST_QUEUED_SIGNAL)
		send_first(number, info);
	else
		send_to_self(number, info);
}

static bool show_program_state(struct thread *thread, int number, siginfo_t *info,
			       ucontext_t *frame)
{
	struct context context;

	isa_read_frame(&context, frame);
	const char *code = (const char *)context.pc;

	if (!recover(thread, &context))
		return false;
	thread->context = context;
	isa_write_frame(frame, &context);
	/* What the engine was holding back is no part of the program's mask. */
	if (code >= isa_window_start && code <= isa_released)
		*(uint64_t *)&frame->uc_sigmask &= ~thread->deferred;
	if ((is_fault(number) || number == SIGSYS) && info->si_code > 0 && info->si_addr == code)
		info->si_addr = (void *)context.pc;
	return true;
}

static NORETURN void run_handler(struct thread *thread, const struct action *action, int number,
				 siginfo_t *info, ucontext_t *frame, const uintptr_t *record)
{
	uint64_t blocked = action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));

	__atomic_fetch_and(&thread->deferred, ~blocked, __ATOMIC_RELAXED);
	isa_call_handler(thread, action->handler, number, info, frame, record);
	if (engine.client->handler_entered && !is_fault(number))
		engine.client->handler_entered(thread, frame);
	if ((uintptr_t)frame - (uintptr_t)frame->uc_stack.ss_sp < frame->uc_stack.ss_size) {
		thread->alternate_stack = (uintptr_t)frame->uc_stack.ss_sp;
		thread->alternate_stack_size = frame->uc_stack.ss_size;
		thread->shielded = true;
	}
	engine_resume(thread);
}

static void on_signal(int number, siginfo_t *info, void *frame)
{
	struct thread *thread = engine.client->current();
	struct action *actions = thread ? thread->actions : process_actions;
	struct action action = actions[number];
	bool translated = thread && show_program_state(thread, number, info, frame);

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
		kernel_action(number, &action, NULL);
		send_to_self(number, info);
		return;
	}
	if (thread && !translated && !engine.regions && !thread->native) {
		defer(thread, number, info, frame);
		return;
	}
	if (action.flags & (uint32_t)SA_RESETHAND)
		install(actions, number,
			(struct action){ DEFAULT, action.flags, action.restorer, action.mask });
	if (translated)
		run_handler(thread, &action, number, info, frame, __builtin_frame_address(0));
	((void (*)(int, siginfo_t *, void *))action.handler)(number, info, frame);
}
