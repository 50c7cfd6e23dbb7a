file(GLOB sources CONFIGURE_DEPENDS render/*.c)
add_library(steady_render OBJECT ${sources})
target_include_directories(steady_render PUBLIC .)
target_link_libraries(steady_render PUBLIC steady_flags steady_json m)

# Two programs share these sources: see program.h.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(steady_cli OBJECT ${sources})
target_link_libraries(steady_cli PUBLIC steady_render)
target_sources(steady_cli INTERFACE $<TARGET_OBJECTS:steady_render> $<TARGET_OBJECTS:steady_json>
  $<TARGET_OBJECTS:steady_results>)

add_executable(steadycount-command main.c)
target_link_libraries(steadycount-command PRIVATE steady_cli steady_core steady_translator)
set_target_properties(steadycount-command PROPERTIES OUTPUT_NAME steadycount)
add_executable(steadycount::command ALIAS steadycount-command)
if(TARGET steadycount-launcher)
  add_dependencies(steadycount-command steadycount-launcher)
endif()

if(STEADYCOUNT_ANALYSIS)
  file(GLOB sources CONFIGURE_DEPENDS analysis/*.c)
  add_library(steady_cli_analysis OBJECT ${sources})
  target_link_libraries(steady_cli_analysis PUBLIC steady_flags)
  add_executable(steadycount-analysis)
  target_link_libraries(steadycount-analysis PRIVATE
    steady_cli_analysis steady_cli steady_analysis steady_core steady_translator)
  set_target_properties(steadycount-analysis PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec)
  # The script that copies two versions, as the bytes of a C array.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS analysis/versions.sh)
  file(READ analysis/versions.sh script HEX)
  string(REGEX REPLACE ".." "0x\\0," script "${script}")
  file(GENERATE OUTPUT embedded/versions.sh.inc CONTENT "${script}\n")
  target_include_directories(steady_cli_analysis PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  target_compile_definitions(steadycount-command PRIVATE
    ANALYSIS_PROGRAM="steadycount-analysis")
  add_dependencies(steadycount-command steadycount-analysis)
endif()
