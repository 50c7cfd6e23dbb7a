/*
 * Signals. The kernel builds every frame, with the program's own flags, masks and stacks; the
 * engine only stands in for the handler, and corrects the registers that the frame holds.
 */
#ifndef TRANSLATOR_ENGINE_SIGNALS_H
#define TRANSLATOR_ENGINE_SIGNALS_H

#include "translator/engine/thread.h"

#include <signal.h>

#define SIGNAL_COUNT 65 /* they start at 1 */
#define SIGNAL_BIT(number) (1ULL << ((number)-1))
#define FAULT_SIGNALS                                                                         \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGTRAP))

/* As the kernel takes it. */
struct action {
	uintptr_t handler;
	uint64_t flags;
	uintptr_t restorer;
	uint64_t mask;
};

/* What the program asked for, for each signal whose handler is the engine's. */
extern HIDDEN struct action process_actions[SIGNAL_COUNT];

/* Stand in for the present handlers of @signals. Return: the signals that are now stood in for. */
uint64_t signals_adopt(struct action *actions, uint64_t signals);
/* Stand in for the default actions that dump core. @reset says that all actions are fresh. */
void signals_new_process(struct action *actions, bool reset);
bool signals_any_handled(const struct action *actions);
/* Whether the engine gets signal @number each time. Its stand-in for a default serves only once. */
bool signals_always_caught(int number);
/* Give the program its handlers back. */
void signals_release(struct action *actions, uint64_t signals);
void signals_release_all(struct action *actions);
/* Return: those of @signals that have a handler which the engine does not stand in for. */
uint64_t signals_unadopted(uint64_t signals);

/* Hold back every signal until the thread next enters the cache. */
void signals_block(struct thread *thread);
void signals_note_dispatch(struct thread *thread);

/* The program's rt_sigaction and rt_sigreturn. The second returns if there is no frame. */
long signals_sigaction(struct thread *thread, int number, const struct action *wanted,
		       struct action *old, size_t size);
void signals_sigreturn(struct thread *thread);

#endif
