if(NOT STEADYCOUNT_ANALYSIS)
  return()
endif()

# gates_program(SOURCE LIBRARY...): programs/SOURCE, for the Python tests to run.
function(gates_program source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(gates_${name} programs/${source})
  target_link_libraries(gates_${name} PRIVATE steady_flags ${ARGN})
endfunction()

enable_language(CXX)
find_package(GTest REQUIRED)
find_package(Catch2 REQUIRED)

add_library(gates_work OBJECT programs/work.c)
add_library(gates_plugin MODULE programs/work.c)
set_target_properties(gates_plugin PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

gates_program(name_offsets.c steadycount-test)
gates_program(first_calls.c steadycount-test m)
target_link_options(gates_first_calls PRIVATE LINKER:-z,lazy)
gates_program(subject.c gates_work m ${CMAKE_DL_LIBS} pthread)
target_compile_definitions(gates_subject PRIVATE WORK_LIBRARY="$<TARGET_FILE:gates_plugin>")
add_dependencies(gates_subject gates_plugin)
gates_program(spans.c gates_work)
gates_program(noisy.c gates_work)
gates_program(hidden_costs.c gates_work)
gates_program(no_personality.c)
target_sources(gates_no_personality PRIVATE ../programs/scenarios/filter.c)
target_include_directories(gates_no_personality PRIVATE ${PROJECT_SOURCE_DIR}/tests)
gates_program(in_c.c gates_work steadycount-test)
gates_program(in_cmocka.c gates_work steadycount-test cmocka)
gates_program(in_gtest.cpp gates_work steadycount-test GTest::gtest_main)
gates_program(in_catch2.cpp gates_work steadycount-test Catch2::Catch2WithMain)

steady_unit_tests(test_*.c steadycount-test m)
steady_python_tests(test_*.py)
