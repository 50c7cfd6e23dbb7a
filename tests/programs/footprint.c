/*
 * footprint CASE: lock memory or dump core. The program is small, so that it fits the usual limit
 * on locked memory, which it makes itself subject to.
 */
#include "check.h"
#include "machine.h"

#include <linux/capability.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <steadycount.h>

#define MIB (1024L * 1024)
#define ROUNDS 1000000

/* From machine.S. */
void spin(long rounds);
int load(const void *address);

static void limit_locking(long size)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = { 0 };

	SKIP_UNLESS(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ size, size }) == 0);
	CHECK_EQUAL(syscall(SYS_capset, &header, none), 0);
}

static long locked(void)
{
	FILE *status = fopen("/proc/self/status", "r");
	char line[256];

	while (fgets(line, sizeof(line), status) && strncmp(line, "VmLck:", 6) != 0)
		continue;
	fclose(status);
	return 1024 * atol(line + 6);
}

/* Far from all other code, so that the cache must grow. */
static void run_new_code(void)
{
	char *code = mmap((void *)0x1000000000, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	__builtin___clear_cache(code, code + write_function(code, 7, 0));
	CHECK_EQUAL(((int (*)(void))code)(), 7);
}

static void lock_all(void)
{
	void *untouched = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	unsigned char resident = 0;

	CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
	CHECK(mincore(untouched, 1, &resident) == 0 && resident & 1);
	long before = locked();

	CHECK(mmap(NULL, MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
	run_new_code();
	CHECK_RANGE(locked() - before, MIB, MIB + MIB / 4);
}

static void lock_too_much(void)
{
	limit_locking(MIB);
	CHECK(mlockall(MCL_CURRENT) < 0 && errno == ENOMEM);
	CHECK_EQUAL(locked(), 0);
}

static void count_region(void)
{
	const struct steady_options options = { .size = sizeof(options),
						.source = STEADY_SOURCE_TRANSLATOR };
	struct steady_set *set = steady_open("instructions", &options, NULL);
	uint64_t count;

	steady_start(set);
	spin(ROUNDS);
	locked();
	steady_stop(set);
	CHECK_EQUAL(steady_count(set, "instructions", &count), 0);
	CHECK_RANGE(count, 2 * ROUNDS, 3 * ROUNDS);
}

static void lock_before_region(void)
{
	CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
	long before = locked();

	count_region();
	CHECK_RANGE(locked() - before, 0, MIB / 2);
}

static void lock_between_regions(void)
{
	count_region();
	CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
	count_region();
}

static void crash_by_abort(void)
{
	abort();
}

static void crash_by_fault(void)
{
	CHECK(load(NULL));
}

static void (*volatile recurse)(void);

static void crash_by_overflow(void)
{
	volatile char frame[64 * 1024];

	setrlimit(RLIMIT_STACK, &(struct rlimit){ MIB / 2, MIB / 2 });
	frame[0] = 0;
	recurse = crash_by_overflow;
	recurse();
	CHECK(frame[0]);
}

#define CASE(name)          \
	{                   \
#name, name \
	}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*volatile run)(void);
	} cases[] = { CASE(lock_all),		CASE(lock_too_much),
		      CASE(lock_before_region), CASE(lock_between_regions),
		      CASE(crash_by_abort),	CASE(crash_by_fault),
		      CASE(crash_by_overflow) };

	limit_locking(8 * MIB);
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (strcmp(argv[1], cases[i].name) == 0) {
			cases[i].run();
			return 0;
		}
	}
	return 2;
}
