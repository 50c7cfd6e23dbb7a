/* What native code, the kernel and other processes do out of the translator's sight. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <regex.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "faults.h"

#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)
#define REGIONS(name, ...) SCENARIO(name, .kind = OWN_REGIONS, __VA_ARGS__)

static generated_function *volatile patched = patchable;
static pthread_barrier_t barrier;
static int memory;

static void open_memory(void)
{
	memory = open("/proc/self/mem", O_RDWR);
	SKIP_UNLESS(memory >= 0);
}

static void write_through(int fd, int value, bool seek)
{
	char code[64];
	ssize_t size = (ssize_t)write_function(code, value, 0);

	if (seek)
		CHECK(lseek(fd, (off_t)patchable, SEEK_SET) > 0 && write(fd, code, size) == size);
	else
		CHECK(pwrite(fd, code, size, (off_t)patchable) == size);
}

static void patch_through_memory(bool seek)
{
	for (int value = 2; value < 6; value++) {
		CHECK_EQUAL(patched(), value - 1);
		write_through(memory, value, seek);
	}
	work();
}

SCENARIO(code_changes_by_pwrite_to_proc_self_mem, .prepare = open_memory, .own = 1)
{
	patch_through_memory(false);
}

SCENARIO(code_changes_by_lseek_and_write_to_proc_self_mem, .prepare = open_memory, .own = 1)
{
	patch_through_memory(true);
}

/* The test patches it from outside, once it has said where and waits for an answer. */
SCENARIO(waits_for_a_patch_from_outside, .kind = HELPER)
{
	FILE *out = fopen("out", "w");

	CHECK_EQUAL(patched(), 1);
	fprintf(out, "%d %lu", getpid(), (unsigned long)patchable);
	fclose(out);
	CHECK(open("in", O_RDONLY) >= 0);
}

static int probe;

/* As a tracer such as bpftrace would, have the kernel put a breakpoint at patchable(). */
static void add_probe(void)
{
	extern const char __executable_start[];
	FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
	char type[16];

	SKIP_UNLESS(file && fgets(type, sizeof(type), file));
	struct perf_event_attr attr = { .type = strtoul(type, NULL, 10),
					.size = sizeof(attr),
					.uprobe_path = (uintptr_t)program_path,
					.probe_offset = (char *)patchable - __executable_start };

	probe = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	SKIP_UNLESS(probe >= 0);
}

SCENARIO(code_with_a_probe_runs_natively, .prepare = add_probe, .leaves = true,
	 .escapes = "scenarios")
{
	uint64_t hits;

	CHECK_EQUAL(patched() + patched(), 2);
	CHECK(read(probe, &hits, sizeof(hits)) == sizeof(hits) && hits == 2);
}

static void wait_for_a_patch(void)
{
	CHECK_EQUAL(patched(), 1);
	SKIP_UNLESS(ptrace(PTRACE_TRACEME, 0, 0, 0) == 0);
	raise(SIGSTOP);
}

static pid_t start_traced_child(void)
{
	pid_t child = start_child(wait_for_a_patch);
	int status;

	SKIP_UNLESS(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
	return child;
}

SCENARIO(code_of_a_child_changes_by_ptrace, .kind = NO_REGION, .escapes = "scenarios")
{
	pid_t child = start_traced_child();

	CHECK(ptrace(PTRACE_POKETEXT, child, patchable, 0) == 0);
	CHECK(ptrace(PTRACE_DETACH, child, 0, 0) == 0 && wait_for(child) == 0);
}

SCENARIO(code_of_a_child_changes_through_proc, .kind = NO_REGION, .escapes = "scenarios")
{
	pid_t child = start_traced_child();
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/mem", child);
	write_through(open(path, O_WRONLY), 2, false);
	CHECK(ptrace(PTRACE_DETACH, child, 0, 0) == 0 && wait_for(child) == 0);
}

static void set_access(int access)
{
	CHECK(mprotect((void *)patchable, 1, access) == 0);
}

static int call_in_region(struct steady_set *set, int new_value)
{
	steady_start(set);
	int result = patched();

	if (new_value) {
		write_function((void *)patchable, new_value, 0);
		result = patched();
	}
	steady_stop(set);
	CHECK(instructions(set) > 0);
	return result;
}

REGIONS(code_changes_in_a_page_that_was_writable_from_the_first)
{
	set_access(ALL_ACCESS);
	CHECK_EQUAL(call_in_region(open_instructions(false), 2), 2);
}

REGIONS(code_changes_in_a_page_that_was_made_writable_between_regions)
{
	struct steady_set *set = open_instructions(false);

	CHECK_EQUAL(call_in_region(set, 0), 1);
	set_access(ALL_ACCESS);
	CHECK_EQUAL(call_in_region(set, 2), 2);
}

/* With this many pages to check, the kernel is asked about whole mappings. */
static void run_much_of_libc(struct steady_set *set)
{
	regex_t pattern;

	steady_start(set);
	CHECK(regcomp(&pattern, "[0-9.]+ (unit|item)s?", REG_EXTENDED) == 0);
	CHECK(regexec(&pattern, "1.5 units", 0, NULL, 0) == 0);
	regfree(&pattern);
	steady_stop(set);
}

REGIONS(code_among_many_pages_is_protected_between_regions)
{
	struct steady_set *set = open_instructions(false);

	CHECK_EQUAL(call_in_region(set, 0), 1);
	run_much_of_libc(set);
	set_access(ALL_ACCESS);
	CHECK_EQUAL(call_in_region(set, 2), 2);
}

REGIONS(code_among_many_pages_is_taken_away_between_regions)
{
	struct steady_set *set = open_instructions(false);

	CHECK_EQUAL(call_in_region(set, 0), 1);
	run_much_of_libc(set);
	set_access(PROT_NONE);
	run_much_of_libc(set);
	CHECK(instructions(set) > 0);
}

/* After many small regions their code is checked in another way, so each number is tried. */
REGIONS(code_of_a_region_is_taken_away_before_the_next, .slack = ANY)
{
	struct steady_set *set = open_instructions(false);

	for (int i = 0; i < 600; i++) {
		CHECK_EQUAL(call_in_region(set, 0), 1);
		set_access(PROT_NONE);
		steady_start(set);
		steady_stop(set);
		CHECK(instructions(set) > 0);
		set_access(PROT_READ | PROT_EXEC);
	}
}

static void *patch_when_told(void *unused)
{
	pthread_barrier_wait(&barrier);
	set_access(ALL_ACCESS);
	write_function((void *)patchable, 2, 0);
	set_access(PROT_READ | PROT_EXEC);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static bool is_partial(struct steady_set *set, const char *cause)
{
	struct steady_reading reading;

	return steady_read(set, "instructions", &reading) == 0 &&
	       reading.status == STEADY_PARTIAL && strcmp(reading.cause, cause) == 0;
}

REGIONS(code_changes_during_a_region_by_another_thread)
{
	struct steady_set *set = open_instructions(false);

	pthread_barrier_init(&barrier, NULL, 2);
	pthread_t thread = start_thread(patch_when_told, NULL);
	steady_start(set);
	CHECK_EQUAL(patched(), 1);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	int value = patched();
	steady_stop(set);
	CHECK(value == 2 || is_partial(set, "code-changed"));
	CHECK_EQUAL(call_in_region(set, 0), 2);
	join_thread(thread);
}

static sigjmp_buf out_of_handler;

static void jump_out(int signal, siginfo_t *info, void *context)
{
	siglongjmp(out_of_handler, 1);
}

static void do_nothing(int signal, siginfo_t *info, void *context)
{
}

static void *work_after_a_signal(void *signal)
{
	if (!sigsetjmp(out_of_handler, 1))
		raise(*(int *)signal);
	work();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

static bool handler_is(int signal, signal_handler *handler)
{
	struct sigaction action;

	return sigaction(signal, NULL, &action) == 0 && action.sa_sigaction == handler;
}

REGIONS(region_with_threads_notices_a_live_one_that_a_handler_took_away, .threads = 2)
{
	struct steady_set *set = open_instructions(true);

	handle(SIGUSR1, jump_out, 0);
	handle(SIGUSR2, do_nothing, 0);
	pthread_barrier_init(&barrier, NULL, 2);
	for (int signal = SIGUSR1; signal <= SIGUSR2; signal += SIGUSR2 - SIGUSR1) {
		steady_start(set);
		pthread_t thread = start_thread(work_after_a_signal, &signal);
		pthread_barrier_wait(&barrier);
		steady_stop(set);
		check_units(set, 1, 0, signal == SIGUSR1);
		CHECK(handler_is(SIGUSR1, jump_out));
		pthread_barrier_wait(&barrier);
		join_thread(thread);
	}
}

static atomic_bool stopped;

static void *fault_later(void *by_spinning)
{
	CHECK(fault_of(load, NULL).pc == load_site);
	pthread_barrier_wait(&barrier);
	if (!by_spinning)
		pthread_barrier_wait(&barrier);
	while (!stopped)
		continue;
	CHECK(fault_of(load, NULL).pc == load_site);
	return NULL;
}

REGIONS(thread_of_a_region_faults_after_its_pause_or_stop, .slack = ANY)
{
	catch_faults();
	struct steady_set *set = open_instructions(true);

	pthread_barrier_init(&barrier, NULL, 2);
	for (int way = 0; way < 4; way++) {
		stopped = false;
		steady_start(set);
		pthread_t thread = start_thread(fault_later, way % 2 ? set : NULL);
		pthread_barrier_wait(&barrier);
		CHECK((way < 2 ? steady_stop : steady_pause)(set) == 0);
		stopped = true;
		if (way % 2 == 0)
			pthread_barrier_wait(&barrier);
		join_thread(thread);
	}
}

static void *end_in_region(void *set)
{
	steady_start(set);
	return NULL;
}

static void *block_in_region(void *set)
{
	steady_start(set);
	pthread_barrier_wait(&barrier);
	pause();
	return NULL;
}

REGIONS(handlers_come_back_when_a_thread_ends_in_a_region)
{
	handle(SIGSEGV, jump_out, 0);
	join_thread(start_thread(end_in_region, open_instructions(false)));
	CHECK(handler_is(SIGSEGV, jump_out));

	struct steady_set *set = open_instructions(false);
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_t thread = start_thread(block_in_region, set);
	pthread_barrier_wait(&barrier);
	pthread_cancel(thread);
	join_thread(thread);
	steady_close(set);
	CHECK(handler_is(SIGSEGV, jump_out));
}
