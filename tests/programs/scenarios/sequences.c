/* Restartable sequences, however their descriptors are announced. */
#include <dlfcn.h>
#include <sched.h>
#include <sys/rseq.h>

#include "scenario.h"

#define ADDITIONS 100000

typedef bool adder(long *total, struct rseq *area);

/* From sequences.S. Each adds 1 slowly, and returns false if it was aborted. */
adder add_after_a_gap, add_with_a_loaded_descriptor, add_through_the_thread_pointer,
	add_with_the_store_inside, add_with_two_stores;
/* Run a section that stores 1 and then loads from @address. Return: false if it was aborted. */
bool store_and_load(long *total, struct rseq *area, const void *address);
extern const char store_and_load_abort[];

static long total[2];

static struct rseq *own_area(void)
{
	SKIP_UNLESS(__rseq_size > 0);
	return (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
}

static void *add_many(void *add)
{
	for (int i = 0; i < ADDITIONS; i++)
		while (!((adder *)add)(total, own_area()) || (i % 1000 == 0 && usleep(1)))
			continue;
	return NULL;
}

/* On one CPU, each thread that wakes preempts another. */
static void add_on_one_cpu(adder *add)
{
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	CHECK(sched_setaffinity(0, sizeof(here), &here) == 0);
	pthread_t first = start_thread(add_many, add), second = start_thread(add_many, add);

	add_many(add);
	join_thread(first);
	join_thread(second);
	CHECK_EQUAL(total[0], 3 * ADDITIONS);
}

#define ATOMIC(adder)                                     \
	SCENARIO(rseq_is_atomic_in_##adder, .slack = ANY) \
	{                                                 \
		add_on_one_cpu(adder);                    \
	}

ATOMIC(add_after_a_gap)
ATOMIC(add_with_a_loaded_descriptor)
ATOMIC(add_through_the_thread_pointer)
ATOMIC(add_with_the_store_inside)
ATOMIC(add_with_two_stores)

static struct rseq *hidden_area;
static bool (*add_with_everything_loaded)(long *total, struct rseq **area);

/* The sleep leaves the area's address in no register. */
static void hide_area(void)
{
	void *library = dlopen(sibling("hidden_sequence.so"), RTLD_NOW);

	CHECK(library);
	add_with_everything_loaded = dlsym(library, "add_with_everything_loaded");
	hidden_area = own_area();
	usleep(1);
}

static void add_in_handler(int signal, siginfo_t *info, void *context)
{
	total[0]++;
	total[1]++;
}

/* An interrupted section that went on would undo the handler's addition. */
static void add_between_alarms(void)
{
	long own = 0;

	handle(SIGALRM, add_in_handler, 0);
	ualarm(200, 200);
	while (*(volatile long *)&total[1] < 100)
		own += add_with_everything_loaded(total, &hidden_area);
	mask_signal(SIG_BLOCK, SIGALRM);
	ualarm(0, 0);
	CHECK_EQUAL(total[0], own + total[1]);
}

SCENARIO(rseq_is_atomic_with_everything_loaded, .prepare = hide_area, .slack = ANY)
{
	add_between_alarms();
}

/* The page lies in the padding before the function. A region does not see it being protected. */
static void hide_area_and_a_page(void)
{
	hide_area();
	uintptr_t page = ((uintptr_t)add_with_everything_loaded - (1 << 17)) & -getpagesize();

	CHECK(mprotect((void *)page, 1, PROT_NONE) == 0);
}

SCENARIO(rseq_is_atomic_past_an_unreadable_page, .prepare = hide_area_and_a_page, .slack = ANY)
{
	add_between_alarms();
}

extern const char announce[], announce_section[], announce_end[];
static char *copy;
static struct rseq_cs descriptor;
static volatile void *volatile operands[2];

/* The copy lies far from its abort handler, and the descriptor is in no register once it is whole.
 */
static void hide_section(void)
{
	operands[0] = (char *)own_area() + 64;
	operands[1] = &descriptor.post_commit_offset;
	copy = map(1, PROT_READ | PROT_WRITE);
	memcpy(copy, announce, announce_end - announce);
	__builtin___clear_cache(copy, copy + (announce_end - announce));
	descriptor.start_ip = (uintptr_t)copy + (announce_section - announce);
	descriptor.abort_ip = (uintptr_t)store_and_load_abort;
	CHECK(mprotect(copy, 1, PROT_READ | PROT_EXEC) == 0);
	usleep(1);
	*(volatile uint32_t *)operands[1] = 1;
}

SCENARIO(rseq_that_ran_unrecognised_is_partial, .prepare = hide_section, .leaves = true,
	 .escapes = "scenarios")
{
	for (int i = 0; i < 100; i++) {
		((void (*)(volatile void *))copy)(operands);
		getppid();
	}
}

/* A few may be preempted, but none is aborted for being new. */
SCENARIO(rseq_completes_the_first_time)
{
	adder *const adders[] = { add_after_a_gap, add_with_a_loaded_descriptor,
				  add_through_the_thread_pointer, add_with_two_stores };

	for (int i = 0; i < 4; i++)
		adders[i](total, own_area());
	CHECK_RANGE(total[0], 2, 4);
}

static const void *interrupted_at;

static void note_pc(int signal, siginfo_t *info, void *context)
{
	interrupted_at = (void *)CONTEXT_PC(context);
}

SCENARIO(rseq_fault_is_seen_at_the_abort_handler)
{
	handle(SIGSEGV, note_pc, 0);
	while (!interrupted_at)
		CHECK(!store_and_load(total, own_area(), NULL));
	CHECK(interrupted_at == store_and_load_abort && total[0] == 1);
}
