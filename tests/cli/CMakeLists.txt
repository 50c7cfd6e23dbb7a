add_executable(cli_forbid_perf programs/forbid_perf.c ../programs/scenarios/filter.c)
target_include_directories(cli_forbid_perf PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cli_forbid_perf PRIVATE steady_flags)
add_executable(cli_countdown programs/countdown.S)
target_link_options(cli_countdown PRIVATE -nostdlib -static)

add_executable(cli_markdown programs/markdown.c)
target_link_libraries(cli_markdown PRIVATE steady_render steady_json steady_core steady_translator)

steady_unit_tests(test_render.c steady_render steady_json steady_core steady_translator)

# The whole command, on the shared libraries. It links only if it needs no name that they hide.
if(STEADYCOUNT_ANALYSIS)
  add_executable(cli_on_shared_libraries
    $<TARGET_OBJECTS:steady_cli_analysis> $<TARGET_OBJECTS:steady_cli>
    $<TARGET_OBJECTS:steady_render> $<TARGET_OBJECTS:steady_base>
    ${PROJECT_SOURCE_DIR}/src/json/document.c ${PROJECT_SOURCE_DIR}/src/json/values.c)
  target_link_libraries(cli_on_shared_libraries PRIVATE
    steady_flags steadycount-test jansson m dl pthread rt)
  # clang-tidy 14 misreads va_start() the second time that it is given one file.
  set_target_properties(cli_on_shared_libraries PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME cli/on_shared_libraries COMMAND cli_on_shared_libraries
    report ${PROJECT_SOURCE_DIR}/tests/releases/0.1.0/cores.json)
endif()

steady_python_tests(test_*.py)
