/* One passing and one failing use of each assertion. Each framework defines CASE(name). */
#include "work.h"

CASE(budget_passes)
{
	STEADY_ASSERT_AT_MOST(2020, spin(1000));
}

CASE(budget_fails)
{
	STEADY_ASSERT_AT_MOST(2000, planted(1000));
}

CASE(cheaper_passes)
{
	STEADY_ASSERT_CHEAPER(spin(100), spin(110));
}

CASE(cheaper_fails)
{
	STEADY_ASSERT_CHEAPER(planted(110), spin(100));
}

CASE(growth_passes)
{
	STEADY_ASSERT_GROWTH(STEADY_O_N, n, (10, 100, 1000), planted(n * n), spin(n));
}

CASE(growth_fails)
{
	STEADY_ASSERT_GROWTH(STEADY_O_N_LOG_N, n, (10, 100, 1000), size_t square = n * n,
			     planted(square));
}

CASE(baseline)
{
	size_t size = work_size();

	STEADY_ASSERT_BASELINE("work", {
		const size_t sizes[] = { 9000, size };

		spin(sizes[0]);
		planted(sizes[1]);
	});
}

CASE(same_name)
{
	STEADY_ASSERT_BASELINE("twice", spin(100));
	STEADY_ASSERT_BASELINE("twice", spin(10000));
}

CASE(allocates_nothing)
{
	STEADY_ASSERT_NO_ALLOCATIONS(spin(100));
}

CASE(allocates)
{
	STEADY_ASSERT_NO_ALLOCATIONS({
		void *memory = malloc(10);

		STEADY_KEEP(memory);
		free(memory);
	});
}
