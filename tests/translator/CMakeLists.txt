if(NOT TARGET steadycount-launcher OR NOT TARGET test-programs OR CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(group bodies.Oracle bodies.Command bodies.Region random facts scenarios.Native
              scenarios.Command scenarios.Region scenarios.Nested scenarios.Rows scenarios.Limits)
  add_test(NAME translator/${group} COMMAND /usr/bin/python3 -B -m unittest -v test_${group}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(translator/${group} PROPERTIES LABELS translator TIMEOUT 600 ENVIRONMENT
    "STEADYCOUNT_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER}")
endforeach()
