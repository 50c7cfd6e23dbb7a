/* Faults come as they do natively, and their handlers see the program's own addresses. */
#include <setjmp.h>

#include "faults.h"

static sigjmp_buf way_out;
static struct fault last;

static void record_and_leave(int signal, siginfo_t *info, void *context)
{
	last = (struct fault){ signal, info->si_code, info->si_addr, (void *)CONTEXT_PC(context) };
	siglongjmp(way_out, 1);
}

void catch_faults(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };

	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		handle(signals[i], record_and_leave, SA_ONSTACK);
}

struct fault fault_of(const void *function, const void *argument)
{
	last = (struct fault){ 0 };
	if (!sigsetjmp(way_out, 1))
		((void (*)(const void *))function)(argument);
	return last;
}

FAULT_SCENARIO(fault_of_a_load_is_at_its_address)
{
	char *closed = map(1, PROT_NONE);

	for (int i = 0; i < 100; i++) {
		struct fault fault = fault_of(load, closed + 8);

		CHECK(fault.signal == SIGSEGV && fault.code == SEGV_ACCERR);
		CHECK(fault.address == closed + 8 && fault.pc == load_site);
	}
	work();
}

FAULT_SCENARIO(fault_past_the_end_of_a_file)
{
	char *empty = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_SHARED, memfd_create("", 0), 0);
	struct fault fault = fault_of(load, empty);

	CHECK(fault.signal == SIGBUS && fault.address == empty && fault.pc == load_site);
	fault = fault_of(empty, NULL);
	CHECK(fault.signal == SIGBUS && fault.address == empty && fault.pc == empty);
	work();
}

static void close_patchable(void)
{
	catch_faults();
	CHECK(mprotect((void *)patchable, 1, PROT_NONE) == 0);
}

__attribute__((noinline)) static void call_patchable_if(const void *wanted)
{
	if (__builtin_expect(wanted != NULL, true))
		CHECK(patchable());
}

SCENARIO(fault_of_closed_text_only_when_it_is_called, .prepare = close_patchable, .own = 1)
{
	CHECK_EQUAL(fault_of(call_patchable_if, NULL).signal, 0);
	struct fault fault = fault_of(call_patchable_if, "");

	CHECK(fault.signal == SIGSEGV && fault.pc == (void *)patchable);
	work();
}

FAULT_SCENARIO(fault_of_an_invalid_instruction)
{
	struct fault fault = fault_of(invalid, NULL);

	CHECK(fault.signal == SIGILL && fault.address == invalid_site && fault.pc == invalid_site);
	work();
}

static void check_jump_faults(const void *target, int code)
{
	struct fault fault = fault_of(target, NULL);

	CHECK_EQUAL(fault.signal, SIGSEGV);
	CHECK_EQUAL(fault.code, code);
	CHECK(fault.address == target && fault.pc == target);
}

FAULT_SCENARIO(fault_of_a_jump_to_data)
{
	static _Alignas(16) char in_data[16];
	_Alignas(16) char on_stack[16];
	char *places[] = { in_data, on_stack, malloc(16), map(1, PROT_READ | PROT_WRITE) };

	for (int i = 0; i < 4; i++) {
		write_function(places[i], 1, 0);
		check_jump_faults(places[i], SEGV_ACCERR);
	}
	free(places[2]);
	check_jump_faults(NULL, SEGV_MAPERR);
	check_jump_faults(map(1, PROT_NONE), SEGV_ACCERR);
	work();
}

FAULT_SCENARIO(fault_of_a_jump_to_code_that_was_taken_away)
{
	char *code = map(1, PROT_READ | PROT_WRITE);

	write_function(code, 1, 0);
	CHECK(mprotect(code, 1, PROT_READ | PROT_EXEC) == 0 && !fault_of(code, NULL).signal);
	CHECK(mprotect(code, 1, PROT_READ) == 0);
	check_jump_faults(code, SEGV_ACCERR);
	CHECK(mprotect(code, 1, PROT_READ | PROT_EXEC) == 0 && !fault_of(code, NULL).signal);
	CHECK(munmap(code, 1) == 0);
	check_jump_faults(code, SEGV_MAPERR);
	work();
}

FAULT_SCENARIO(fault_only_when_code_runs_off_its_page)
{
	size_t page = getpagesize();
	char *code = map(2 * page, PROT_READ | PROT_WRITE), scratch[64];
	size_t size = write_function(scratch, 1, 2);

	write_function(code + page - size, 1, 2);
	CHECK(mprotect(code, page, PROT_READ | PROT_EXEC) == 0);
	CHECK(mprotect(code + page, page, PROT_NONE) == 0);
	CHECK_EQUAL(fault_of(code + page - size, NULL).signal, 0);

	CHECK(mprotect(code, 2 * page, PROT_READ | PROT_WRITE) == 0);
	write_function(code + page - 12, 1, 4);
	CHECK(mprotect(code, page, PROT_READ | PROT_EXEC) == 0);
	struct fault fault = fault_of(code + page - 12, NULL);
	CHECK(fault.signal == SIGSEGV && fault.address == code + page);
	CHECK_RANGE((char *)fault.pc - code, page - 2, page);
	work();
}

static void open_page(int signal, siginfo_t *info, void *context)
{
	spin(UNIT / 20);
	CHECK(mprotect(info->si_addr, 1, PROT_READ) == 0);
}

static void install_opener(void)
{
	handle(SIGSEGV, open_page, 0);
}

/* As a garbage collector does. A region may or may not take in the handler, but must go on. */
SCENARIO(fault_is_repaired_and_retried, .prepare = install_opener, .own = 1, .elsewhere = 1,
	 .slack = 1, .leaves = true)
{
	for (int i = 0; i < 10; i++)
		CHECK_EQUAL(load(map(1, PROT_NONE)), 0);
	work();
}

static int substitute(const int *address)
{
	work();
	return *address;
}

static void redirect(int signal, siginfo_t *info, void *context)
{
	static const int value = 42;

	CONTEXT_PC(context) = (intptr_t)substitute;
	CONTEXT_ARGUMENT(context) = (intptr_t)&value;
}

static void install_redirector(void)
{
	handle(SIGSEGV, redirect, 0);
}

SCENARIO(fault_handler_changes_the_context, .prepare = install_redirector, .own = 2, .leaves = true)
{
	CHECK_EQUAL(load(NULL), 42);
	work();
}

static char alternate[MIB / 4];

static void check_stack(int signal, siginfo_t *info, void *context)
{
	stack_t stack;

	CHECK_RANGE((uintptr_t)&stack - (uintptr_t)alternate, 0, sizeof(alternate));
	CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_ONSTACK);
	CHECK(((ucontext_t *)context)->uc_stack.ss_sp == alternate);
	CHECK(sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL) == -1 && errno == EPERM);
}

static void check_not_on_stack(int signal, siginfo_t *info, void *context)
{
	CHECK((uintptr_t)&signal - (uintptr_t)alternate > sizeof(alternate));
}

static void use_alternate_stack(void)
{
	stack_t old;

	CHECK(sigaltstack(&(stack_t){ alternate, 0, sizeof(alternate) }, &old) == 0);
	CHECK_EQUAL(old.ss_flags, SS_DISABLE);
}

SCENARIO(sigaltstack_is_used_and_reads_back, .prepare = use_alternate_stack, .own = 1)
{
	stack_t stack;

	handle(SIGUSR1, check_stack, SA_ONSTACK);
	handle(SIGUSR2, check_not_on_stack, 0);
	raise(SIGUSR1);
	raise(SIGUSR2);
	CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == 0);
	CHECK(stack.ss_sp == alternate && stack.ss_size == sizeof(alternate));
	work();
}

static int overflow(const volatile char *above)
{
	volatile char frame[1024];

	frame[0] = 1;
	return *above ? overflow(frame) + frame[0] : 0;
}

static void *survive_overflow(void *unused)
{
	use_alternate_stack();
	for (int i = 0; i < 2; i++)
		CHECK_EQUAL(fault_of(overflow, "x").signal, SIGSEGV);
	return NULL;
}

FAULT_SCENARIO(stack_overflow_is_caught_on_the_alternate_stack)
{
	join_thread(start_thread(survive_overflow, NULL));
	survive_overflow(NULL);
	work();
}

SCENARIO(stack_overflow_kills_without_one, .prepare = catch_faults, .kind = NO_REGION, .own = 1,
	 .status = 128 + SIGSEGV)
{
	work();
	fault_of(overflow, "x");
}

SCENARIO(blocked_fault_kills, .prepare = catch_faults, .kind = NO_REGION, .own = 1,
	 .status = 128 + SIGSEGV)
{
	work();
	mask_signal(SIG_BLOCK, SIGSEGV);
	fault_of(load, NULL);
}

static void jump_to_closed_page(void)
{
	fault_of(map(1, PROT_NONE), NULL);
}

SCENARIO(unhandled_faults_kill)
{
	CHECK_EQUAL(wait_for(start_child(invalid)), 128 + SIGILL);
	CHECK_EQUAL(wait_for(start_child(jump_to_closed_page)), 128 + SIGSEGV);
}
