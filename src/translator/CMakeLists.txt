string(REGEX REPLACE "^aarch64$" arm64 isa ${CMAKE_SYSTEM_PROCESSOR})
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR NOT EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${isa}/machine.h)
  add_library(steady_translator OBJECT absent.c)
  target_link_libraries(steady_translator PUBLIC steady_flags)
  target_compile_definitions(steady_flags INTERFACE TRANSLATOR_ABSENT)
  return()
endif()

file(GLOB engine CONFIGURE_DEPENDS engine/*.c instruments/*.c instruments/model/*.c
  ${isa}/*.c ${isa}/switch.S)
file(GLOB launcher CONFIGURE_DEPENDS launcher/*.c turns/*.c)
list(FILTER launcher EXCLUDE REGEX "/watchdog.c$")
file(GLOB regions CONFIGURE_DEPENDS region/*.c ${isa}/uncounted.S)
# This code runs between the program's instructions: see engine/sys.h.
set(freestanding -ffreestanding -fno-stack-protector -fno-sanitize=all -mgeneral-regs-only
  -U_FORTIFY_SOURCE -DTRANSLATOR_FREESTANDING -O2)
if(isa STREQUAL x86_64)
  set(decoder Zydis)
  list(APPEND freestanding -fcf-protection=none)
else()
  list(APPEND freestanding -mno-outline-atomics -mbranch-protection=none)
endif()
set_source_files_properties(${engine} ${launcher} region/client.c region/faults.c
  PROPERTIES COMPILE_OPTIONS "${freestanding}")

add_library(steady_translator OBJECT ${engine} ${regions} gaps.c results.c run.c span_results.c
  turns/queue.c turns/tasks.c turns/time.c turns/watchdog.c)
target_include_directories(steady_translator PRIVATE ${isa})
target_link_libraries(steady_translator PUBLIC steady_flags ${decoder})

# It takes no sanitizer's library along, since it shares a process with the user's program.
add_executable(steadycount-launcher ${engine} ${launcher})
foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS)
  set_property(TARGET steadycount-launcher APPEND PROPERTY ${property}
    $<TARGET_PROPERTY:steady_flags,INTERFACE_${property}>)
endforeach()
target_include_directories(steadycount-launcher PRIVATE ${isa})
target_link_libraries(steadycount-launcher PRIVATE ${decoder})
target_link_options(steadycount-launcher PRIVATE -pie LINKER:-z,now)
set_target_properties(steadycount-launcher PROPERTIES
  OUTPUT_NAME launcher RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/steadycount)
