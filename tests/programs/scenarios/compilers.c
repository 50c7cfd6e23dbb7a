/* As much generated code as a compiler makes, which a run keeps read-only while it is left alone.
 */
#include <fcntl.h>
#include <sys/uio.h>

#include "faults.h"

#define FUNCTIONS 3000L
#define SPACING 32L
#define SIZE (FUNCTIONS * SPACING)
#define COMPILER(name, ...) SCENARIO(name, .kind = NO_REGION, .prepare = compile, __VA_ARGS__)

static char *code;

static int call(long index)
{
	return ((generated_function *)(code + index * SPACING))();
}

static void patch(int value)
{
	write_function(code, value, 0);
}

/* Each release of a page may double the time until it is trapped again. */
static void leave_alone(int value)
{
	static int milliseconds = 25;

	CHECK_EQUAL(call(0), value);
	usleep(milliseconds * 1000);
	milliseconds *= 2;
	getppid();
	CHECK_EQUAL(call(0), value);
}

static void compile(void)
{
	catch_faults();
	code = map(SIZE, PROT_READ | PROT_WRITE | PROT_EXEC);
	for (long i = 0; i < FUNCTIONS; i++)
		write_function(code + i * SPACING, i, 0);
	for (long i = FUNCTIONS; i--;)
		CHECK_EQUAL(call(i), i);
	leave_alone(0);
}

/* It prints the access of the first page, which only a translator changes. */
SCENARIO(shows_access_of_compiled_code, .kind = HELPER, .prepare = compile)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[4096], *rest;

	while (fgets(line, sizeof(line), maps))
		if (strtoul(line, &rest, 16) <= (uintptr_t)code &&
		    strtoul(rest + 1, &rest, 16) > (uintptr_t)code)
			printf("%.3s", rest + 1);
}

COMPILER(compiled_code_is_patched_again_and_again, .own = 1)
{
	for (int value = 1; value < 4; value++) {
		patch(value);
		leave_alone(value);
	}
	CHECK_EQUAL(fault_of(load, map(1, PROT_NONE)).signal, SIGSEGV);
	work();
}

static bool fault_is_blocked(void)
{
	sigset_t mask;

	return pthread_sigmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGSEGV);
}

static void *patch_in_thread(void *unused)
{
	patch(2);
	CHECK(fault_is_blocked());
	return NULL;
}

COMPILER(compiled_code_is_patched_with_faults_blocked)
{
	sigset_t pending;

	mask_signal(SIG_BLOCK, SIGSEGV);
	patch(1);
	CHECK(fault_is_blocked());
	leave_alone(1);
	join_thread(start_thread(patch_in_thread, NULL));
	leave_alone(2);
	raise(SIGSEGV);
	patch(3);
	CHECK(call(0) == 3 && sigpending(&pending) == 0 && sigismember(&pending, SIGSEGV));
}

static void patch_in_handler(int signal, siginfo_t *info, void *context)
{
	patch(1);
	CHECK(fault_is_blocked());
	CHECK(mprotect(info->si_addr, 1, PROT_READ) == 0);
}

COMPILER(compiled_code_is_patched_by_a_fault_handler)
{
	handle(SIGSEGV, patch_in_handler, 0);
	leave_alone(0);
	load(map(1, PROT_NONE));
	CHECK(call(0) == 1 && !fault_is_blocked());
}

COMPILER(compiler_that_faults_with_faults_blocked_is_killed, .status = 128 + SIGSEGV)
{
	mask_signal(SIG_BLOCK, SIGSEGV);
	fault_of(load, NULL);
}

static int ends[2];

static void send_function(int value)
{
	char bytes[SPACING] = { 0 };

	write_function(bytes, value, 0);
	CHECK(write(ends[1], bytes, SPACING) == SPACING);
}

static void *send_later(void *unused)
{
	leave_alone(2);
	send_function(3);
	return NULL;
}

COMPILER(compiled_code_is_written_by_the_kernel)
{
	CHECK(pipe(ends) == 0);
	send_function(1);
	CHECK(read(ends[0], code, SPACING) == SPACING);
	leave_alone(1);
	send_function(2);
	CHECK(readv(ends[0], &(struct iovec){ code, SPACING }, 1) == SPACING);
	pthread_t sender = start_thread(send_later, NULL);

	CHECK(read(ends[0], code, SPACING) == SPACING);
	join_thread(sender);
	__builtin___clear_cache(code, code + SPACING);
	CHECK_EQUAL(call(0), 3);
}

static void store(const void *address)
{
	*(volatile char *)address = 0;
}

COMPILER(compiled_code_is_moved_and_protected)
{
	code = mremap(code, SIZE, SIZE, MREMAP_MAYMOVE | MREMAP_FIXED, map(SIZE, PROT_NONE));
	CHECK(code != MAP_FAILED);
	patch(1);
	leave_alone(1);
	CHECK(mprotect(code, SIZE, PROT_READ | PROT_EXEC) == 0);
	CHECK_EQUAL(fault_of(store, code).signal, SIGSEGV);
}
