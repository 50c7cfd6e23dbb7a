add_executable(cli_forbid_perf programs/forbid_perf.c ../programs/scenarios/filter.c)
target_include_directories(cli_forbid_perf PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cli_forbid_perf PRIVATE steady_flags)
add_executable(cli_countdown programs/countdown.S)
target_link_options(cli_countdown PRIVATE -nostdlib -static)

set(renderers csv draft message progress put table text)
list(TRANSFORM renderers REPLACE ".+" "${PROJECT_SOURCE_DIR}/cli/render/\\0.c")
steady_unit_tests(test_render.c steady_base m)
target_sources(cli_test_render PRIVATE ${renderers})
target_include_directories(cli_test_render PRIVATE ${PROJECT_SOURCE_DIR}/cli)

steady_python_tests(test_*.py)
