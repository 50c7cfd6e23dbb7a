# Registers tests so that their counts are the same on every CPU of one level.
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
# As add_test(). BASELINE is relative to the current source directory.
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
  add_test(NAME "${test_NAME}" COMMAND ${test_COMMAND} WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
  set_property(TEST "${test_NAME}" APPEND PROPERTY ENVIRONMENT
    "GLIBC_TUNABLES=${STEADYCOUNT_TUNABLES}" LD_BIND_NOW=1 "STEADYCOUNT_BASELINE=${baseline}")
endfunction()
