cmake_minimum_required(VERSION 3.18)
project(steadycount VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "Count CPU events, with exact instruction counts on any machine")

include(GNUInstallDirs)
string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" top_level)
option(STEADYCOUNT_TESTS "Build the tests" OFF)
option(STEADYCOUNT_WERROR "Treat warnings as errors" OFF)
option(STEADYCOUNT_ANALYSIS "Build profiles, baselines and assertions, which need elfutils" ON)
if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree is laid out as the installed one, so each part finds the others in the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_link_options(LINKER:--as-needed)
add_library(steady_flags INTERFACE)
target_include_directories(steady_flags INTERFACE include src)
target_compile_definitions(steady_flags INTERFACE _GNU_SOURCE STEADY_VERSION="${PROJECT_VERSION}")
target_compile_options(steady_flags INTERFACE
  -Wall -Wextra -Wshadow -Wno-unused-parameter $<$<BOOL:${STEADYCOUNT_WERROR}>:-Werror>)

add_subdirectory(src)
add_subdirectory(cli)

if(STEADYCOUNT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
