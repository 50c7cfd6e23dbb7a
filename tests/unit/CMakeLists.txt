steady_unit_tests(test_*.c steady_core steady_translator)
