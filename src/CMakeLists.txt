include(CheckLinkerFlag)
check_linker_flag(C LINKER:--undefined-version STEADYCOUNT_UNDEFINED_VERSION)

# steady_layer(NAME DIRECTORY...): an object library of the C files in those directories.
function(steady_layer name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC steady_flags)
endfunction()

# steady_library(NAME LAYER...): the shared library NAME and the static one NAME-static.
function(steady_library name)
  add_library(${name} SHARED)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,now)
  # A thread that a region took in may still be running the library's code at a dlclose.
  target_link_options(${name} PRIVATE LINKER:-z,nodelete)
  # For compilers that lack the noplt attribute: see steadycount.h.
  target_link_options(${name} INTERFACE LINKER:-z,now)
  # The map names the functions of both libraries, which lld refuses unless it is told.
  if(STEADYCOUNT_UNDEFINED_VERSION)
    target_link_options(${name} PRIVATE LINKER:--undefined-version)
  endif()
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

  # One object with only steady_* global, so that no inner name can clash with a program's.
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${CMAKE_LINKER} -r -o ${name}.o ${objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=steady_* ${name}.o
    DEPENDS ${ARGN} ${objects} COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}-static STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  set_target_properties(${name}-static PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C)

  foreach(layer ${ARGN})
    get_target_property(libraries ${layer} INTERFACE_LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX "steady|NOTFOUND")
    target_link_libraries(${name}-static INTERFACE ${libraries})
  endforeach()

  foreach(target ${name} ${name}-static)
    target_include_directories(${target} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    add_library(steadycount::${target} ALIAS ${target})
  endforeach()
endfunction()

steady_layer(steady_base base)
target_link_libraries(steady_base PUBLIC dl pthread rt) # separate libraries before glibc 2.34
# A project that includes this one runs it from the build tree.
if(top_level)
  set(libexec ${CMAKE_INSTALL_PREFIX}/libexec)
else()
  set(libexec ${PROJECT_BINARY_DIR}/libexec)
endif()
set_source_files_properties(base/installed.c PROPERTIES
  COMPILE_DEFINITIONS STEADY_LIBEXEC="${libexec}")
steady_layer(steady_json json)
target_link_libraries(steady_json PUBLIC jansson m)
steady_layer(steady_results tools/results)
steady_layer(steady_host host)
steady_layer(steady_counting events perf set tools/doctor tools/watch tools/cores)
target_link_libraries(steady_counting PUBLIC m)
add_subdirectory(translator)
# Starting and stopping a region is mostly short calls. On arm64 this costs instructions.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(steady_counting PRIVATE -fno-plt)
  target_compile_options(steady_translator PRIVATE -fno-plt)
endif()
steady_library(steadycount steady_base steady_host steady_counting steady_translator)

# For programs that use inner functions, with steady_translator. One that replaces the host links
# steady_base and steady_counting instead.
add_library(steady_core INTERFACE)
target_link_libraries(steady_core INTERFACE steady_base steady_host steady_counting)
target_sources(steady_core INTERFACE
  $<TARGET_OBJECTS:steady_base> $<TARGET_OBJECTS:steady_host> $<TARGET_OBJECTS:steady_counting>)

if(STEADYCOUNT_ANALYSIS)
  set(analysis_libraries dw elf iberty jansson m)
  steady_layer(steady_analysis tools/profile tools/baseline tools/assert tools/stable)
  # The flame graph's viewer, as the bytes of a C array.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tools/profile/flamegraph.html)
  file(READ tools/profile/flamegraph.html viewer HEX)
  string(REGEX REPLACE ".." "0x\\0," viewer "${viewer}")
  file(GENERATE OUTPUT embedded/flamegraph.html.inc CONTENT "${viewer}\n")
  target_include_directories(steady_analysis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  target_link_libraries(steady_analysis PUBLIC ${analysis_libraries})
  target_compile_definitions(steady_analysis PRIVATE
    STEADY_TUNABLES="${STEADYCOUNT_TUNABLES}" STEADY_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
  steady_library(steadycount-test steady_base steady_json steady_results steady_analysis)
  target_link_libraries(steadycount-test PUBLIC steadycount)
  target_link_libraries(steadycount-test-static INTERFACE steadycount-static)
endif()
