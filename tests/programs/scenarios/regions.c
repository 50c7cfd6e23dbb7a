/* The library's regions, on their own and under stat. */
#include <link.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "filter.h"
#include "scenario.h"

/* The most that this file's own instructions add around one call on a set. */
#define MARGIN 10

#define REGIONS(name, ...) SCENARIO(name, .kind = OWN_REGIONS, __VA_ARGS__)

__attribute__((noinline)) static uint64_t count_spin(struct steady_set *set, long rounds)
{
	steady_start(set);
	spin(rounds);
	steady_stop(set);
	return instructions(set);
}

static void check_exact(struct steady_set *set, long rounds)
{
	uint64_t shortest = count_spin(set, 1);

	CHECK_RANGE(shortest, 3, 3 + MARGIN);
	CHECK_EQUAL(count_spin(set, 1 + rounds), shortest + 2 * rounds);
}

REGIONS(region_that_is_empty_counts_at_most_10)
{
	struct steady_set *set = open_instructions(false);

	for (int i = 0; i < 100; i++) {
		steady_start(set);
		steady_stop(set);
		CHECK_RANGE(instructions(set), 1, 10);
	}
}

REGIONS(region_is_exact_and_counts_nothing_outside, .own = 3)
{
	struct steady_set *set = open_instructions(false);

	work();
	check_exact(set, UNIT / 2);
	work();
	check_units(set, 1, 0, false);
}

REGIONS(regions_nest)
{
	struct steady_set *sets[20];

	for (int i = 0; i < 20; i++)
		sets[i] = open_instructions(false);
	for (int i = 0; i < 20; i++) {
		steady_start(sets[i]);
		spin(1000);
	}
	for (int i = 19; i >= 0; i--)
		steady_stop(sets[i]);
	for (int i = 0; i < 20; i++)
		CHECK_RANGE(instructions(sets[i]), (20 - i) * 2000, (20 - i) * (2000 + 3 * MARGIN));
}

REGIONS(regions_overlap)
{
	struct steady_set *first = open_instructions(false), *second = open_instructions(false);

	steady_start(first);
	spin(1000);
	steady_start(second);
	spin(20000);
	steady_stop(first);
	spin(300000);
	steady_stop(second);
	CHECK_RANGE(instructions(first), 42000, 42000 + 2 * MARGIN);
	CHECK_RANGE(instructions(second), 640000, 640000 + 2 * MARGIN);
}

REGIONS(regions_of_different_events_take_turns)
{
	struct steady_options options = { .size = sizeof(options),
					  .source = STEADY_SOURCE_TRANSLATOR };
	struct steady_set *plain = open_instructions(false);
	struct steady_set *branching = steady_open("conditional-branches", &options, NULL);

	for (int i = 0; i < 3; i++) {
		uint64_t branches;

		CHECK_RANGE(count_spin(plain, 50000), 100000, 100000 + MARGIN);
		steady_start(branching);
		spin(700);
		steady_stop(branching);
		CHECK(steady_count(branching, "conditional-branches", &branches) == 0);
		CHECK_EQUAL(branches, 700);
	}
}

REGIONS(region_pauses_resumes_and_reads_while_running)
{
	struct steady_set *set = open_instructions(false), *outer = open_instructions(false);
	uint64_t early;

	steady_start(set);
	spin(1000);
	steady_count(set, "instructions", &early);
	steady_pause(set);
	spin(20000);
	steady_start(outer);
	spin(20000);
	steady_resume(set);
	spin(300000);
	steady_stop(set);
	steady_stop(outer);
	CHECK_RANGE(early, 2000, 2000 + 2 * MARGIN);
	CHECK_RANGE(instructions(set), 602000, 602000 + 4 * MARGIN);
	CHECK_RANGE(instructions(outer), 640000, 640000 + 3 * MARGIN);
}

REGIONS(region_starts_afresh_and_closes_while_running)
{
	struct steady_set *set = open_instructions(false);

	steady_start(set);
	spin(20000);
	check_exact(set, 100);
	steady_start(set);
	steady_close(set);
	check_exact(open_instructions(false), 100);
}

REGIONS(region_opens_and_closes_other_sets)
{
	struct steady_set *outer = open_instructions(false);

	steady_start(outer);
	struct steady_set *inner = open_instructions(false);
	check_exact(inner, 100000);
	steady_close(inner);
	steady_stop(outer);
	CHECK_RANGE(instructions(outer), 200000, 201000);
}

REGIONS(regions_with_different_events_overlap)
{
	struct steady_options options = { .size = sizeof(options),
					  .source = STEADY_SOURCE_TRANSLATOR };
	struct steady_set *outer = open_instructions(false);
	struct steady_set *inner = steady_open("loads,conditional-branches", &options, NULL);
	uint64_t loads, branches;

	steady_start(outer);
	load(&options);
	spin(1000);
	steady_start(inner);
	for (int i = 0; i < 100; i++)
		load(&options);
	spin(20000);
	steady_stop(outer);
	spin(300000);
	steady_stop(inner);
	CHECK(!steady_count(inner, "loads", &loads));
	CHECK(!steady_count(inner, "conditional-branches", &branches));
	CHECK_RANGE(loads, 100, 300 + MARGIN);
	CHECK_RANGE(branches, 320000, 320101);
	CHECK_RANGE(instructions(outer), 42300, 43100);
}

static void *count_alone(void *rounds)
{
	struct steady_set *set = open_instructions(false);

	for (int i = 0; i < 20; i++)
		check_exact(set, *(long *)rounds + i);
	steady_close(set);
	return NULL;
}

REGIONS(regions_on_many_threads_are_separate, .threads = 8)
{
	pthread_t threads[64];
	long rounds[64];

	for (int i = 0; i < 64; i++) {
		rounds[i] = 1000 * (i + 1L);
		threads[i] = start_thread(count_alone, &rounds[i]);
	}
	for (int i = 0; i < 64; i++)
		join_thread(threads[i]);
}

REGIONS(regions_give_memory_back_as_threads_end, .slack = ANY)
{
	long resident = 0, mapped = 0, rounds = 1;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* the kernel may fill out huge pages at any time */
	for (int i = 0; i < 2000; i++) {
		if (i == 100) {
			resident = memory_use("VmRSS");
			mapped = memory_use("VmSize");
		}
		join_thread(start_thread(count_alone, &rounds));
	}
	CHECK_RANGE(memory_use("VmRSS"), 0, resident + 2 * MIB);
	CHECK_RANGE(memory_use("VmSize"), 0, mapped + 64 * MIB);
}

static pthread_barrier_t barrier;

static void *work_when_told(void *unused)
{
	pthread_barrier_wait(&barrier);
	work();
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return work_in_thread(NULL);
}

REGIONS(region_with_threads_leaves_out_earlier_ones_and_later_work, .threads = 4)
{
	struct steady_set *set = open_instructions(true);

	pthread_barrier_init(&barrier, NULL, 3);
	pthread_t earlier = start_thread(work_when_told, NULL);
	steady_start(set);
	pthread_t inside = start_thread(work_when_told, NULL);
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	steady_stop(set);
	pthread_barrier_wait(&barrier);
	join_thread(earlier);
	join_thread(inside);
	check_units(set, 1, 0, false);
}

SCENARIO(region_makes_no_system_call_once_warm, .kind = HELPER)
{
	struct steady_set *set = open_instructions(false);

	for (int i = 0; i < 2000; i++) {
		/* From here on, any system call but the last kills the process. */
		if (i == 1000)
			SKIP_UNLESS(filter_one_call(SYS_exit_group, SECCOMP_RET_ALLOW,
						    SECCOMP_RET_KILL_PROCESS));
		check_exact(set, 10);
	}
	syscall(SYS_exit_group, 0);
}

REGIONS(region_keeps_errno)
{
	struct steady_set *set = open_instructions(false);

	errno = EDOM;
	steady_start(set);
	spin(1);
	CHECK_EQUAL(*(volatile int *)&errno, EDOM);
	errno = ERANGE;
	steady_stop(set);
	CHECK_EQUAL(errno, ERANGE);
}

static jmp_buf way_out;

__attribute__((noinline)) static void start_and_jump(struct steady_set *set)
{
	steady_start(set);
	work();
	longjmp(way_out, 1);
}

REGIONS(region_is_left_by_longjmp, .own = 2)
{
	struct steady_set *set = open_instructions(false);

	if (!setjmp(way_out))
		start_and_jump(set);
	work();
	CHECK(steady_stop(set) == 0);
	check_units(set, 2, 0, false);
	check_exact(set, 100);
}

void call_and_throw(void (*function)(void *), void *argument);

static void start(void *set)
{
	steady_start(set);
}

REGIONS(region_is_left_by_an_exception, .own = 1)
{
	struct steady_set *set = open_instructions(false);

	call_and_throw(start, set);
	work();
	CHECK(steady_stop(set) == 0);
	check_units(set, 1, 0, false);
	check_exact(set, 100);
}

static void *start_and_exit(void *set)
{
	steady_start(set);
	spin(1000);
	pthread_exit(set);
}

REGIONS(region_is_left_by_thread_exit)
{
	for (int i = 0; i < 100; i++) {
		struct steady_set *set = open_instructions(false);

		CHECK(join_thread(start_thread(start_and_exit, set)) == set);
		steady_close(set);
	}
	check_exact(open_instructions(false), 100);
}

REGIONS(region_is_left_by_exit, .status = 3)
{
	steady_start(open_instructions(false));
	printf("flushed at exit\n");
	exit(3);
}

static void count_in_child(void)
{
	check_exact(open_instructions(false), UNIT / 2);
}

REGIONS(region_in_a_child_leaves_the_parents_alone, .elsewhere = 1)
{
	struct steady_set *set = open_instructions(false);

	steady_start(set);
	CHECK_EQUAL(wait_for(start_child(count_in_child)), 0);
	steady_stop(set);
	check_units(set, 0, 0, false);
}

static atomic_bool finished;

static void *count_until_finished(void *unused)
{
	struct steady_set *set = open_instructions(false);

	while (!finished)
		count_spin(set, 1);
	return NULL;
}

static void count_in_time(void)
{
	alarm(60);
	check_exact(open_instructions(false), 100);
}

REGIONS(region_in_a_child_forked_while_another_thread_counts, .slack = ANY)
{
	pthread_t thread = start_thread(count_until_finished, NULL);

	for (int i = 0; i < 100; i++)
		CHECK_EQUAL(wait_for(start_child(count_in_time)), 0);
	finished = true;
	join_thread(thread);
}

static int count_in_callback(struct dl_phdr_info *module, size_t size, void *set)
{
	check_exact(set, 100);
	return 1;
}

REGIONS(region_starts_under_the_linkers_lock_while_another_thread_counts, .slack = ANY)
{
	struct steady_set *set = open_instructions(false);
	pthread_t thread = start_thread(count_until_finished, NULL);

	alarm(60);
	for (int i = 0; i < 300; i++) {
		dl_iterate_phdr(count_in_callback, set);
		usleep(100);
	}
	finished = true;
	join_thread(thread);
}

static sigjmp_buf out_of_handler;

static void jump_out(int signal, siginfo_t *info, void *context)
{
	siglongjmp(out_of_handler, 1);
}

static void *work_after_a_jump(void *unused)
{
	if (!sigsetjmp(out_of_handler, 1))
		raise(SIGUSR1);
	return work_in_thread(NULL);
}

static void *wait_twice(void *unused)
{
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
	return NULL;
}

REGIONS(region_with_threads_notices_one_that_a_handler_took_away, .threads = 2)
{
	struct steady_set *set = open_instructions(true);
	pthread_t others[20];

	handle(SIGUSR1, jump_out, 0);
	/* The second time, later threads take over what the translator kept for it. */
	for (int count = 0; count <= 20; count += 20) {
		pthread_barrier_init(&barrier, NULL, count + 1);
		steady_start(set);
		join_thread(start_thread(work_after_a_jump, NULL));
		for (int i = 0; i < count; i++)
			others[i] = start_thread(wait_twice, NULL);
		wait_twice(NULL);
		for (int i = 0; i < count; i++)
			join_thread(others[i]);
		steady_stop(set);
		check_units(set, 1, 0, true);
	}
}

static volatile int ticks;

static void tick(int signal, siginfo_t *info, void *context)
{
	spin(100);
	ticks++;
}

REGIONS(regions_stay_exact_under_a_5_khz_timer, .slack = ANY)
{
	struct steady_set *set = open_instructions(false);

	handle(SIGALRM, tick, SA_RESTART);
	set_timer(200, 200);
	for (int i = 0; ticks < 300; i++)
		check_exact(set, i % 100);
	set_timer(0, 0);
}

REGIONS(handler_installed_in_a_region_outlasts_it)
{
	struct steady_set *set = open_instructions(false);
	struct sigaction action;

	steady_start(set);
	handle(SIGUSR1, tick, 0);
	steady_stop(set);
	raise(SIGUSR1);
	CHECK(ticks == 1 && sigaction(SIGUSR1, NULL, &action) == 0 && action.sa_sigaction == tick);
	CHECK(sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
}

SCENARIO(region_without_executable_memory_is_missing, .kind = HELPER)
{
	struct steady_reading reading;

	SKIP_UNLESS(forbid_generated_code());
	struct steady_set *set = open_instructions(false);
	CHECK(steady_start(set) == 0 && steady_stop(set) == 0);
	CHECK(steady_read(set, "instructions", &reading) == 0 && reading.status == STEADY_MISSING);
	printf("%s\n", reading.detail);
}

/* Run a command under the named restriction. */
SCENARIO(restricted, .kind = HELPER)
{
	SKIP_UNLESS(strcmp(arguments[0], "no-generated-code") == 0 ? forbid_generated_code()
								   : forbid_writable_code());
	CHECK(execv(arguments[1], arguments + 1) == 0);
}
