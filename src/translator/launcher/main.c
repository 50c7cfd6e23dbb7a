/* The launcher's start: it takes up the run from the process that called exec. */
#include "base/objects.h"
#include "translator/engine/areas.h"
#include "translator/engine/exec.h"
#include "translator/engine/handoff.h"
#include "translator/engine/isa.h"
#include "translator/engine/limits.h"
#include "translator/engine/stacks.h"
#include "translator/engine/symbols.h"
#include "translator/engine/text.h"
#include "translator/launcher/process.h"
#include "translator/launcher/sharing.h"
#include "translator/launcher/start.h"
#include "translator/turns/turns.h"

#include <stdio.h>
#include <sys/auxv.h>
#include <sys/prctl.h>

#define CANNOT_RUN 126

static struct handoff {
	int ledger, fd;
	size_t slot;
	uint64_t unblock;
	const struct filter *filter;
	bool whole;
	char name[PATH_MAX + 64], path[PATH_MAX];
} handoff;

static struct arguments arguments;
static uintptr_t launcher_sp;

static void read_handoff(const char *text)
{
	handoff.whole = handoff_read(&text, &handoff.filter);
	handoff.ledger = (int)text_take_number(&text, 10);
	handoff.slot = text_take_number(&text, 10);
	handoff.unblock = text_take_number(&text, 10);
	handoff.fd = (int)text_take_number(&text, 10) - 1;
	size_t length = text_take_number(&text, 10);

	length = smaller(length, text_length(text));
	text_copy(handoff.name, text, smaller(length + 1, sizeof(handoff.name)));
	text_copy(handoff.path, text + length, sizeof(handoff.path));
}

/* Leave in @envp what the program was given. Return: the slot after the list's original end. */
static char **restore_environment(char **envp)
{
	char **kept = envp;

	for (; *envp; envp++) {
		char *variable = *envp, first = (char)(variable[0] & ~DISGUISE);
		const char *value = text_after(variable, HANDOFF_VARIABLE);

		if (value)
			read_handoff(value);
		if (value || text_equal(variable, LAUNCHER_TUNABLES)) {
			bytes_fill(variable, 0, text_length(variable));
			continue;
		}
		if (exec_concerns_linker(first, variable))
			variable[0] = first;
		*kept++ = variable;
	}
	*kept = NULL;
	return envp + 1;
}

/* The program must still run. Its slot says that it was never taken up. */
static NORETURN void run_natively(void)
{
	limits_restore();
	sys(SYS_rt_sigprocmask, SIG_UNBLOCK, &handoff.unblock, NULL, sizeof(handoff.unblock));
	sys(SYS_execve, handoff.path, arguments.argv, arguments.envp);
	for (;;)
		sys(SYS_exit_group, CANNOT_RUN);
}

static void find_vdso(void)
{
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header)
		return;
	const Elf64_Phdr *first = (const Elf64_Phdr *)((const char *)header + header->e_phoff);

	process.vdso_start = (uintptr_t)header;
	process.vdso_end = align_up(process.vdso_start + first->p_memsz, page_size);
	areas_add(&(struct area){ .start = process.vdso_start,
				  .end = process.vdso_end,
				  .base = process.vdso_start,
				  .executable = true },
		  true, OBJECT_VDSO);
}

/*
 * Go's collector marks beside the program, which pays for each pointer that it writes meanwhile.
 * How long that lasts is decided by races, and moves the count by up to a tenth in any order of
 * turns. So the program is made to wait. The variable takes the place that the handoff had.
 */
static void settle_go_collector(char **envp)
{
	for (; *envp; envp++)
		if (text_after(*envp, "GODEBUG="))
			return;
	envp[0] = "GODEBUG=gcstoptheworld=1";
	envp[1] = NULL;
}

/* On the engine's stack, since the program takes over the launcher's. */
static NORETURN void start_program(struct thread *thread)
{
	bool is_go = takes_turns() && symbols_are_go(handoff.path);
	struct image image;

	if (is_go)
		settle_go_collector(arguments.envp);
	uintptr_t sp = load_program(&image, handoff.path)
			       ? start_stack(thread, &image, &arguments, launcher_sp)
			       : 0;

	if (!sp) {
		/* Noted at once, so that it stands even if the program is killed. */
		ledger_note_escape(process.ledger, thread, ESCAPE_NOT_STARTED);
		run_natively();
	}
	if (handoff.fd >= 0)
		sys(SYS_close, handoff.fd);
	layout_set_heap(image.heap);
	sys(SYS_prctl, PR_SET_NAME, text_basename(handoff.name));
	ledger_claim(process.ledger, thread, process.space);
	ledger_begin_row(process.ledger, thread);
	thread->escape = ESCAPE_NONE;
	thread->deferred = handoff.unblock;
	isa_bind_thread(thread);
	signals_new_process(thread->signal.actions, true);
	turns_start_program(process.ledger, thread, is_go);
	isa_start_program(thread, image.start, sp);
	engine_resume(thread);
}

static struct thread *join_run(struct ledger *ledger)
{
	struct thread *thread = ledger_thread(ledger, handoff.slot);
	uint64_t random = thread->life ? thread->run.random : chance_seed(&ledger->request);
	struct stack *stack = stack_take();

	process.ledger = ledger;
	process.space = ledger->slots[handoff.slot].space;
	engine.client = &run_client;
	engine.stable = ledger->request.stable;
	engine.own_clock = takes_turns();
	engine.events |= ledger->request.events;
	if (!stack || !isa_init())
		return NULL;
	stack_attach(stack, thread);
	stack_claim(stack);
	stack->filter = handoff.filter;
	thread->escape = ESCAPE_NOT_STARTED;
	thread->run.random = random;
	text_copy(thread->run.program, text_basename(handoff.name), sizeof(thread->run.program));
	instruments_start(thread);
	if (!sharing_start(handoff.path))
		return NULL;
	find_vdso();
	own_files_adopt();
	return thread;
}

static struct ledger *attach_ledger(void)
{
	/* Its size is not yet known, so a soft limit goes up to the hard one for a moment. */
	limits_make_room(SIZE_MAX / 2);
	struct ledger *ledger = (struct ledger *)sys(SYS_shmat, handoff.ledger, NULL, 0);

	if (sys_failed((long)ledger) || ledger->layout != LEDGER_LAYOUT)
		return NULL;
	memory_adopt(ledger, ledger->size);
	return ledger;
}

int main(int argc, char **argv, char **envp)
{
	page_size = getauxval(AT_PAGESZ);
	memory_may_be_locked = false; /* an exec undoes mlockall() */
	arguments = (struct arguments){ argv, envp, (const Elf64_auxv_t *)restore_environment(envp),
					handoff.name };
	if (!handoff.path[0]) {
		fputs("steadycount: the launcher is a part of steadycount stat, and is not run by "
		      "hand\n",
		      stderr);
		return CANNOT_RUN;
	}
	limits_start();
	struct ledger *ledger = handoff.whole ? attach_ledger() : NULL;
	struct thread *thread = ledger ? join_run(ledger) : NULL;

	if (!thread)
		run_natively();
	launcher_sp = (uintptr_t)(argv - 1);
	isa_call_on_engine_stack(thread, start_program);
}
