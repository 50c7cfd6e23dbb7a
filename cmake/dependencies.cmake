# Stop early, naming the package, when a dependency is missing.
include(CheckIncludeFile)

function(steady_require header package)
  string(MAKE_C_IDENTIFIER "STEADYCOUNT_HAS_${header}" found)
  check_include_file(${header} ${found})
  if(NOT ${found})
    unset(${found} CACHE) # so that it is looked for again
    message(SEND_ERROR "${header} is missing: install ${package} (its name in Debian)")
  endif()
endfunction()

steady_require(jansson.h libjansson-dev)
steady_require(yajl/yajl_parse.h libyajl-dev)
steady_require(perfmon/pfmlib.h libpfm4-dev)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  steady_require(Zydis/Zydis.h "version 4 of libzydis-dev")
endif()
if(STEADYCOUNT_ANALYSIS)
  steady_require(elfutils/libdw.h libdw-dev)
  steady_require(libiberty/demangle.h libiberty-dev)
endif()
