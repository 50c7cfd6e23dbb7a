/* Usage: in_cmocka CASE */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <steadycount/test.h>

#define CASE(name) static void name(void **state)
#include "cases.h"

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(budget_passes),     cmocka_unit_test(budget_fails),
		cmocka_unit_test(cheaper_passes),    cmocka_unit_test(cheaper_fails),
		cmocka_unit_test(growth_passes),     cmocka_unit_test(growth_fails),
		cmocka_unit_test(baseline),	     cmocka_unit_test(same_name),
		cmocka_unit_test(allocates_nothing), cmocka_unit_test(allocates),
	};

	cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
