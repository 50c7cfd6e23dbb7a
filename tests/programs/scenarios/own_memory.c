/* The translator's memory is no part of what a program locks or limits. */
#include "scenario.h"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define LOCK_LIMIT (8 * MIB) /* the usual one */

static void limit_locking(long size)
{
	struct __user_cap_data_struct none[2] = { 0 };

	SKIP_UNLESS(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ size, size }) == 0);
	CHECK_EQUAL(syscall(SYS_capset,
			    &(struct __user_cap_header_struct){ _LINUX_CAPABILITY_VERSION_3, 0 },
			    none),
		    0);
}

static void run_new_code(void)
{
	void *code = mmap((void *)0x1000000000, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	__builtin___clear_cache(code, (char *)code + write_function(code, 7, 0));
	CHECK_EQUAL(((generated_function *)code)(), 7);
}

SCENARIO(mlockall_locks_the_program_alone, .kind = NO_REGION, .own = 1)
{
	unsigned char resident = 0;
	void *untouched = map(1, PROT_READ | PROT_WRITE);

	limit_locking(LOCK_LIMIT);
	CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
	CHECK(mincore(untouched, 1, &resident) == 0 && resident & 1);
	long locked = memory_use("VmLck");

	map(MIB / 4, PROT_READ | PROT_WRITE);
	run_new_code();
	CHECK_RANGE(memory_use("VmLck") - locked, MIB / 4, MIB / 2);
	work();
}

SCENARIO(mlockall_over_the_limit_locks_nothing, .kind = NO_REGION)
{
	limit_locking(MIB);
	CHECK(mlockall(MCL_CURRENT) < 0 && errno == ENOMEM);
	CHECK_EQUAL(memory_use("VmLck"), 0);
}

static void count_a_unit(struct steady_set *set)
{
	steady_start(set);
	work();
	steady_stop(set);
	check_units(set, 1, 0, false);
}

SCENARIO(region_after_mlockall, .kind = OWN_REGIONS, .own = 1)
{
	limit_locking(LOCK_LIMIT);
	CHECK_EQUAL(mlockall(MCL_CURRENT | MCL_FUTURE), 0);
	long locked = memory_use("VmLck");

	count_a_unit(open_instructions(false));
	CHECK_RANGE(memory_use("VmLck") - locked, 0, MIB / 2);
}

/* A later mlockall() counts all of it, and this program alone is close to the usual limit. */
SCENARIO(region_maps_little, .kind = OWN_REGIONS, .own = 1)
{
	long size = memory_use("VmSize");

	count_a_unit(open_instructions(false));
	CHECK_RANGE(memory_use("VmSize") - size, 0, 3 * MIB);
}

static void check_room(int resource, long limit)
{
	struct rlimit shown;

	CHECK(getrlimit(resource, &shown) == 0);
	CHECK_EQUAL(shown.rlim_cur, limit);
	CHECK_EQUAL(shown.rlim_max, limit);
	run_new_code();
	map(limit - 16 * MIB, PROT_READ | PROT_WRITE);
	CHECK(mmap(NULL, 32 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
	      MAP_FAILED);
	work();
}

static void limit_address_space(void)
{
	struct rlimit limit = { 64 * MIB, 64 * MIB };

	CHECK_EQUAL(setrlimit(RLIMIT_AS, &limit), 0);
	SKIP_UNLESS(getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_max != RLIM_INFINITY);
}

SCENARIO(limit_on_address_space_is_all_the_programs, .kind = NO_REGION, .own = 1)
{
	limit_address_space();
	check_room(RLIMIT_AS, 64 * MIB);
}

SCENARIO(has_64_mib_of_address_space, .kind = HELPER)
{
	check_room(RLIMIT_AS, 64 * MIB);
}

SCENARIO(limit_on_address_space_survives_exec, .kind = NO_REGION, .elsewhere = 1)
{
	limit_address_space();
	CHECK(execl(program_path, program_path, "has_64_mib_of_address_space", NULL) == 0);
}

SCENARIO(stack_takes_2_mib, .kind = HELPER)
{
	volatile char frame[2 * MIB];

	for (size_t i = sizeof(frame); i; i -= 4096)
		frame[i - 1] = 1;
}

SCENARIO(aborts_in_a_known_place, .kind = HELPER)
{
	abort();
}

SCENARIO(faults_in_a_known_place, .kind = HELPER)
{
	CHECK(load(NULL));
}
