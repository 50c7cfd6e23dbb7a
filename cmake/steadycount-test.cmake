# Registers tests to run under `steadycount check`, so that their counts are the same everywhere.
include_guard(GLOBAL)

# glibc picks its routines and thresholds before main(), from the CPU and its caches. A tunable can
# hide a feature but not add one, so this hides all that x86-64-v3 does not promise.
set(_steady_tunables "")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  string(JOIN "," _steady_features
    -AVX512F -AVX512CD -AVX512BW -AVX512DQ -AVX512VL -RTM -ERMS -FMA4
    -Prefer_ERMS -Prefer_FSRM -Prefer_No_VZEROUPPER -Slow_BSF -Slow_SSE4_2
    -Avoid_Non_Temporal_Memset
    Fast_Unaligned_Load Fast_Unaligned_Copy AVX_Fast_Unaligned_Load)
  string(JOIN ":" _steady_tunables
    glibc.cpu.hwcaps=${_steady_features}
    glibc.cpu.x86_data_cache_size=32768
    glibc.cpu.x86_shared_cache_size=8388608
    glibc.cpu.x86_non_temporal_threshold=6291456
    glibc.cpu.x86_memset_non_temporal_threshold=6291456
    glibc.cpu.x86_rep_movsb_threshold=8192
    glibc.cpu.x86_rep_stosb_threshold=6291456) # as glibc 2.41 forces on a CPU without ERMS
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(_steady_tunables glibc.cpu.name=generic)
endif()
# Cached, so that a project that adds this one as a subdirectory sees it too.
set(STEADYCOUNT_TUNABLES "${_steady_tunables}" CACHE INTERNAL "GLIBC_TUNABLES for steady counts")
unset(_steady_features)
unset(_steady_tunables)

# steadycount_add_test(NAME name COMMAND command [argument...] [BASELINE file]
#                      [WORKING_DIRECTORY directory])
# As add_test(). BASELINE is relative to the current source directory. A cross-compiled test runs
# by itself, with only glibc's choice of routines fixed.
function(steadycount_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;BASELINE;WORKING_DIRECTORY" COMMAND)
  if(NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: steadycount_add_test(NAME name COMMAND command [argument...] "
                        "[BASELINE file] [WORKING_DIRECTORY directory])")
  endif()
  if(NOT DEFINED test_BASELINE)
    set(test_BASELINE steadycount-baseline.json)
  endif()
  if(NOT DEFINED test_WORKING_DIRECTORY)
    set(test_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  get_filename_component(baseline "${test_BASELINE}" ABSOLUTE)
  set(environment LD_BIND_NOW=1 "STEADYCOUNT_BASELINE=${baseline}")
  if(CMAKE_CROSSCOMPILING)
    add_test(NAME "${test_NAME}" COMMAND ${test_COMMAND}
      WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
    list(APPEND environment "GLIBC_TUNABLES=${STEADYCOUNT_TUNABLES}")
  else()
    list(GET test_COMMAND 0 program)
    string(REGEX REPLACE "^.*[:/]|>+$" "" suite "${program}")
    # add_test() looks a target up only in a command's first word. It may be defined later.
    if(program MATCHES "^[A-Za-z0-9_.:+-]+$")
      set(exists "$<TARGET_EXISTS:${program}>")
      set(target "$<TARGET_FILE:$<IF:${exists},${program},steadycount::command>>")
      set(program "$<IF:${exists},${target},${program}>")
    endif()
    string(REGEX REPLACE "^[^;]+;?(.*)$" "\\1" arguments "${test_COMMAND}")
    add_test(NAME "${test_NAME}" WORKING_DIRECTORY "${test_WORKING_DIRECTORY}"
      COMMAND steadycount::command check --test --baseline "${baseline}" --suite "${suite}" --
        "${program}" ${arguments})
  endif()
  set_property(TEST "${test_NAME}" APPEND PROPERTY ENVIRONMENT ${environment})
endfunction()
