# These need a PMU, and are skipped without one. The lab runs them too.
steady_unit_tests(test_*.c steadycount pthread)
