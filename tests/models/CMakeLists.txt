if(STEADYCOUNT_ANALYSIS AND TARGET steadycount-launcher)
  steady_python_tests(test_*.py)
endif()
