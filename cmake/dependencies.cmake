# Stop early, naming each dependency that is missing or too old.
include(CheckCSourceCompiles)

# steady_require(NAME WHAT DEBIAN_PACKAGE RPM_PACKAGE SOURCE): SOURCE compiles only if WHAT is there.
function(steady_require name what debian rpm source)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_c_source_compiles("${source}\ntypedef int not_empty;" STEADYCOUNT_HAS_${name})
  if(NOT STEADYCOUNT_HAS_${name})
    unset(STEADYCOUNT_HAS_${name} CACHE) # so that it is looked for again
    message(SEND_ERROR "steadycount needs ${what}, which is missing or too old here. Its package is "
      "${debian} in Debian and Ubuntu, and ${rpm} in Fedora and RHEL. The archive and the wheel "
      "need only glibc: see docs/install.md.")
  endif()
endfunction()

if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 10)
  message(SEND_ERROR "steadycount needs GCC 10 or later, and this is ${CMAKE_C_COMPILER_VERSION}")
endif()
steady_require(GLIBC "glibc 2.31 or later (musl will not do)" libc6-dev glibc-devel [[
  #include <features.h>
  _Static_assert(__GLIBC_PREREQ(2, 31), "");]])
steady_require(LINUX "the headers of Linux 5.10 or later" linux-libc-dev kernel-headers [[
  #include <linux/version.h>
  _Static_assert(LINUX_VERSION_CODE >= KERNEL_VERSION(5, 10, 0), "");]])
steady_require(JANSSON "Jansson 2.13 or later" libjansson-dev jansson-devel [[
  #include <jansson.h>
  _Static_assert(JANSSON_VERSION_HEX >= 0x020d00, "");]])
steady_require(PFM "libpfm4" libpfm4-dev libpfm-devel "#include <perfmon/pfmlib.h>")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  steady_require(ZYDIS "Zydis 4" libzydis-dev zydis-devel [[
    #include <Zydis/Zydis.h>
    _Static_assert(ZYDIS_VERSION >> 48 == 4, "");]])
endif()
if(STEADYCOUNT_ANALYSIS)
  steady_require(ELFUTILS "elfutils 0.183 or later" libdw-dev elfutils-devel [[
    #include <elfutils/libdw.h>
    #include <elfutils/version.h>
    _Static_assert(_ELFUTILS_PREREQ(0, 183), "");]])
  steady_require(IBERTY "libiberty's demangler" libiberty-dev binutils-devel [[
    #if !__has_include(<libiberty/demangle.h>)
    #include <demangle.h>
    #endif]])
endif()
