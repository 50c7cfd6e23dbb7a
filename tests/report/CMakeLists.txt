steady_unit_tests(test_*.c steady_base steady_json steady_results)
target_compile_definitions(report_test_result PRIVATE
  RELEASED="${PROJECT_SOURCE_DIR}/tests/releases/0.1.0")
steady_python_tests(test_*.py)
