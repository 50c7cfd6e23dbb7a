steady_python_tests(test_*.py)
