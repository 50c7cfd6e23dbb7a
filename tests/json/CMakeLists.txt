steady_unit_tests(test_*.c steady_base steady_json)
