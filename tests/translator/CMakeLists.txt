if(TARGET steadycount-launcher AND TARGET test-programs)
  steady_python_tests(test_*.py)
endif()
