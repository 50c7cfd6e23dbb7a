add_executable(cli_forbid_perf programs/forbid_perf.c ../programs/scenarios/filter.c)
target_include_directories(cli_forbid_perf PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cli_forbid_perf PRIVATE steady_flags)
add_executable(cli_countdown programs/countdown.S)
target_link_options(cli_countdown PRIVATE -nostdlib -static)

add_executable(cli_markdown programs/markdown.c)
target_link_libraries(cli_markdown PRIVATE steady_render steady_json steady_core steady_translator)

steady_unit_tests(test_render.c steady_render steady_json steady_core steady_translator)

steady_python_tests(test_*.py)
