/* The translator's memory is no part of what a program limits. */
#include "scenario.h"

#include <sys/resource.h>

static void run_new_code(void)
{
	void *code = mmap((void *)0x1000000000, 1, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	__builtin___clear_cache(code, (char *)code + write_function(code, 7, 0));
	CHECK_EQUAL(((generated_function *)code)(), 7);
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
