# A program that links steady_sim runs the library on the simulated machine of sim.h.
file(GLOB sources CONFIGURE_DEPENDS model/*.c)
add_library(steady_sim_model OBJECT ${sources})
target_link_libraries(steady_sim_model PUBLIC steady_flags)
target_include_directories(steady_sim_model PUBLIC ${PROJECT_SOURCE_DIR}/tests)

set(wrapped host_perf_open host_perf_close host_perf_read host_perf_enable host_perf_map
  host_perf_unmap host_counter_read host_spin host_clock_ns host_affinity_get host_affinity_set
  host_poll host_hypervisor host_file_read host_directory_visit sched_getcpu)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
add_library(steady_sim INTERFACE)
target_link_libraries(steady_sim INTERFACE steady_sim_model steady_core)
target_sources(steady_sim INTERFACE $<TARGET_OBJECTS:steady_sim_model>)
target_link_options(steady_sim_model INTERFACE ${wrapped})

steady_unit_tests(test_*.c steady_sim steady_translator)

add_executable(steadycount-sim command.c ${PROJECT_SOURCE_DIR}/cli/main.c)
target_link_libraries(steadycount-sim PRIVATE steady_cli steady_sim steady_translator)
steady_python_tests(test_*.py)

add_executable(sim-encode encode.c)
target_link_libraries(sim-encode PRIVATE steady_sim steady_translator)
