if(NOT STEADYCOUNT_ANALYSIS)
  return()
endif()

add_executable(profiles_named_stacks programs/named_stacks.c)
target_link_libraries(profiles_named_stacks PRIVATE steady_flags steadycount-test)

steady_unit_tests(test_*.c steadycount-test)
steady_python_tests(test_*.py)
