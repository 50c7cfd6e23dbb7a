steady_unit_tests(test_*.c steady_core steady_translator)
foreach(test regions targets)
  target_sources(unit_test_set_${test} PRIVATE ../programs/scenarios/filter.c)
endforeach()
