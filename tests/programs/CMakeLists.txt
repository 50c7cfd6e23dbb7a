# The programs that tests/translator runs. They are linked statically too, which sanitizers forbid.
string(REPLACE aarch64 arm64 isa ${CMAKE_SYSTEM_PROCESSOR})
if(NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${isa}/bracket.S OR CMAKE_C_FLAGS MATCHES -fsanitize)
  return()
endif()
enable_language(CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set(CMAKE_C_VISIBILITY_PRESET default)
set(CMAKE_CXX_STANDARD 20)
add_custom_target(test-programs)
if(isa STREQUAL arm64)
  # With -static-pie, GCC 12 does not search libc again for what libgcc's atomics need.
  add_link_options(LINKER:-u,__getauxval)
endif()

# test_program(FILE SOURCES... [LINK ITEMS...]): a shared object if FILE ends in .so.
function(test_program file)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" LINK)
  set(target program_${file})
  if(file MATCHES "\\.so$")
    add_library(${target} MODULE ${_UNPARSED_ARGUMENTS})
  else()
    add_executable(${target} ${_UNPARSED_ARGUMENTS})
  endif()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file} PREFIX "" SUFFIX "")
  target_include_directories(${target} PRIVATE . ${isa})
  target_link_libraries(${target} PRIVATE steady_flags ${_LINK})
  add_dependencies(test-programs ${target})
endfunction()

file(GLOB bare_bodies CONFIGURE_DEPENDS ${isa}/bodies/*.S)
foreach(source ${bare_bodies})
  get_filename_component(name ${source} NAME_WE)
  test_program(${name} ${source} ${isa}/start.S LINK -nostdlib -static)
  test_program(${name}.so ${source} LINK -nostdlib)
  set_target_properties(program_${name}.so PROPERTIES LINKER_LANGUAGE C)
endforeach()

# With plain -static, the first throw sorts every frame's record: minutes of single-stepping.
# Without -static, GCC does not group these libraries, though they need each other.
set(static -no-pie -static-libgcc -Wl,-static,--no-dynamic-linker
  -Wl,--start-group,-lgcc,-lgcc_eh,-lc,--end-group)
file(GLOB bodies CONFIGURE_DEPENDS bodies/*)
foreach(source ${bodies})
  get_filename_component(name ${source} NAME_WE)
  file(STRINGS ${source} dynamic REGEX "dynamic = 1")
  test_program(${name} ${source} main.c LINK -Wl,--wrap=__libc_start_main
    "$<$<NOT:$<BOOL:${dynamic}>>:${static}>")
  test_program(${name}.so ${source})
endforeach()

foreach(value 1 2)
  test_program(plugin_${value}.so plugin.c)
  target_compile_definitions(program_plugin_${value}.so PRIVATE VALUE=${value})
endforeach()

test_program(call_body call_body.c ${isa}/bracket.S LINK steadycount)
test_program(oracle oracle.c)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/*.c scenarios/*.cpp ${isa}/scenarios.c
  ${isa}/sequences.S)
test_program(scenarios ${scenarios} ${isa}/machine.S LINK steadycount pthread m)
test_program(hidden_sequence.so ${isa}/hidden_sequence.S)
set_target_properties(program_hidden_sequence.so PROPERTIES LINKER_LANGUAGE C)

file(GLOB turns CONFIGURE_DEPENDS turns/*.c)
test_program(turns ${turns} LINK pthread)

test_program(facts facts.c LINK -pie)
test_program(facts_fixed facts.c LINK -no-pie)
test_program(facts_static facts.c LINK -static)
test_program(facts_static_pie facts.c LINK -static-pie)
test_program(facts_without_loader facts.c LINK -Wl,--dynamic-linker=/absent)

set(workload refusals/workload.c scenarios/filter.c ${isa}/machine.S)
test_program(workload ${workload} LINK -static pthread)
test_program(workload_in_region ${workload} LINK steadycount pthread)
target_compile_definitions(program_workload_in_region PRIVATE IN_REGION)
test_program(refuse refusals/refuse.c scenarios/filter.c LINK pthread)
set(translator ${PROJECT_SOURCE_DIR}/src/translator)
test_program(random_filters refusals/random_filters.c ${translator}/engine/filter.c)
target_include_directories(program_random_filters BEFORE PRIVATE ${translator}/${isa})
test_program(footprint footprint.c ${isa}/machine.S LINK steadycount)
