if(TARGET steadycount-launcher AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME compat/quick COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py --quick
           --build ${PROJECT_BINARY_DIR})
  set_tests_properties(compat/quick PROPERTIES LABELS translator SKIP_RETURN_CODE 77 TIMEOUT 600)
endif()
