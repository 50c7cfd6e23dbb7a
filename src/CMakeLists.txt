# One object library for each layer, so that tests can replace the host.
function(steady_layer name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC steady_flags)
endfunction()

steady_layer(steady_core base events perf set tools/doctor tools/watch tools/cores host)
add_subdirectory(translator)

add_library(steadycount SHARED)
target_link_libraries(steadycount PRIVATE steady_core steady_translator)
target_include_directories(steadycount PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(steadycount PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
