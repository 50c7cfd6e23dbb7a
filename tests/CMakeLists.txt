# steady_unit_tests(GLOB LIBRARY...): each matching file is a cmocka program and a test.
function(steady_unit_tests pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  get_filename_component(group ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${group}_${name} ${source})
    target_link_libraries(${group}_${name} PRIVATE steady_flags cmocka ${ARGN})
    target_include_directories(${group}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    add_test(NAME ${group}/${name} COMMAND ${group}_${name})
    set_tests_properties(${group}/${name} PROPERTIES LABELS unit SKIP_RETURN_CODE 77 TIMEOUT 120)
  endforeach()
endfunction()

# steady_python_tests(GLOB): each matching file is run by pytest. It finds steadycount on its PATH,
# the build tree in STEADYCOUNT_BUILD, and the modules in tests/support.
find_program(STEADYCOUNT_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
function(steady_python_tests pattern)
  file(GLOB sources CONFIGURE_DEPENDS ${pattern})
  get_filename_component(group ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${group}/${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/run-pytest
      ${STEADYCOUNT_TEST_PYTHON} ${PROJECT_BINARY_DIR} ${source})
    set_tests_properties(${group}/${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
  endforeach()
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(directory ${suite} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
