if(STEADYCOUNT_WHEEL)
  set(python_required REQUIRED)
else()
  # The module uses the stable ABI, so the system's headers serve every Python from 3.10 on.
  find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
endif()
find_package(Python 3.10 ${python_required} COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(STATUS "Without the headers of Python 3.10 or later, the Python package is left out")
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/steadycount)
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
Python_add_library(steadycount-python MODULE ${sources})
target_link_libraries(steadycount-python PRIVATE steady_flags steadycount-test ${CMAKE_DL_LIBS})
target_link_options(steadycount-python PRIVATE LINKER:-z,now)
set_target_properties(steadycount-python PROPERTIES
  OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

if(STEADYCOUNT_WHEEL)
  include(wheel.cmake)
  return()
endif()

# With this directory on PYTHONPATH, the package and its pytest plugin are as if installed.
file(GLOB modules CONFIGURE_DEPENDS steadycount/*.py steadycount/*.pyi steadycount/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${modules} ${PROJECT_BINARY_DIR}/bin)
  get_filename_component(name ${source} NAME)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
file(WRITE ${package}.dist-info/METADATA "Name: steadycount\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${package}.dist-info/entry_points.txt "[pytest11]\nsteadycount = steadycount.plugin\n")
