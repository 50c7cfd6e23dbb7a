# test_*.c and test_*.sh run in each of the lab's machines, test_plain_* and test_hybrid_* in one
# kind only. The files in programs/ are put on their PATH.
file(GLOB sources CONFIGURE_DEPENDS test_*.c programs/*.c)
if(STEADYCOUNT_LAB)
  file(GLOB hardware_tests CONFIGURE_DEPENDS ../hardware/test_*.c ../cores/test_probe.c)
  list(APPEND sources ${hardware_tests})
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lab-bin)
  file(REMOVE_RECURSE ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}) # or a deleted test would go on running
  file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# The host's build names them too, though it never builds them, so that the linter sees them.
add_custom_target(lab-tests)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(lab_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(lab_${name} PRIVATE steady_flags steadycount cmocka m pthread)
  target_include_directories(lab_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  if(STEADYCOUNT_LAB)
    set_target_properties(lab_${name} PROPERTIES OUTPUT_NAME ${name})
  endif()
  add_dependencies(lab-tests lab_${name})
endforeach()

target_link_libraries(lab_json PRIVATE steady_base steady_json)
if(STEADYCOUNT_LAB)
  target_sources(lab_test_probe PRIVATE ../programs/scenarios/filter.c)
endif()

set(run ${CMAKE_CURRENT_SOURCE_DIR}/run)
add_test(NAME lab/build COMMAND ${run} --build)
set_tests_properties(lab/build PROPERTIES FIXTURES_SETUP lab LABELS lab TIMEOUT 900)
foreach(kernel 6.1 6.12)
  add_test(NAME lab/${kernel}-plain COMMAND ${run} --kernel ${kernel} --suite)
  add_test(NAME lab/${kernel}-hybrid COMMAND ${run} --kernel ${kernel} --hybrid --suite)
  set_tests_properties(lab/${kernel}-plain lab/${kernel}-hybrid PROPERTIES
    FIXTURES_REQUIRED lab LABELS lab TIMEOUT 900)
endforeach()

# Both of those have the fix for the times of children that end. This is 6.1.170, which does not.
add_test(NAME lab/6.1.170-hybrid
  COMMAND ${run} --kernel linux-image-6.1.0-47-cloud-arm64 --hybrid --suite children)
set_tests_properties(lab/6.1.170-hybrid PROPERTIES
  FIXTURES_REQUIRED lab LABELS lab TIMEOUT 900 SKIP_RETURN_CODE 77)

# An arm64 host runs all of tests/translator itself. Here, the slow parts are left out.
if(NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(chosen test_lab test_random)
  foreach(body authentication branches exclusives faults literals new_code scalable_quietly)
    list(APPEND chosen test_bodies.Command.test_${body} test_bodies.Region.test_${body})
  endforeach()
  list(APPEND chosen test_bodies.Command.test_rseq test_bodies.Command.test_scalable)
  foreach(scenario code_changes_by_second_mapping fault_of_a_jump_to_data handlers_nest
      cancel_a_blocked_thread vfork_shares_memory_and_waits threads_are_all_counted)
    list(APPEND chosen test_scenarios.Region.test_${scenario}
      test_scenarios.Nested.test_${scenario})
  endforeach()
  foreach(case repeats_spin_without_pause repeats_spin_through_pointer a_pause_ends_the_turn
      a_delay_loop_gives_way_only_once the_start_of_a_thread_does_not_depend_on_its_id
      the_clock_follows_instructions_and_sleeps random_program_0)
    list(APPEND chosen test_turns.Turns.test_${case})
  endforeach()
  add_test(NAME lab/translator COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/translator -- ${chosen})
  add_test(NAME lab/harnesses COMMAND ${PROJECT_SOURCE_DIR}/tests/support/run-pytest
    ${STEADYCOUNT_TEST_PYTHON} ${PROJECT_BINARY_DIR} ${PROJECT_SOURCE_DIR}/tests/harnesses/arm64.py)
  set_tests_properties(lab/translator lab/harnesses PROPERTIES
    FIXTURES_REQUIRED lab LABELS lab TIMEOUT 900)
endif()
