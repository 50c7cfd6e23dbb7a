add_library(cores_plants MODULE plants.c)
# Without steady_flags: a sanitizer would add faults and instructions of its own.
target_compile_definitions(cores_plants PRIVATE _GNU_SOURCE)
set_target_properties(cores_plants PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

steady_unit_tests(test_*.c steady_core steady_translator pthread)
target_sources(cores_test_probe PRIVATE ../programs/scenarios/filter.c)
add_test(NAME cores/test_probe_without_rseq COMMAND cores_test_probe)
set_tests_properties(cores/test_probe_without_rseq PROPERTIES
  ENVIRONMENT GLIBC_TUNABLES=glibc.pthread.rseq=0 LABELS unit TIMEOUT 300)
steady_python_tests(test_*.py)
