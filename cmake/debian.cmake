# The `package` target: one Debian package for each install component.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The steadycount authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL library command development)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libsteadycount0)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS libpfm4) # loaded on demand, so not found by shlibdeps
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared libraries.")

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME steadycount)
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS "libsteadycount0 (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The command, with its manual and shell completion.")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libsteadycount-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "steadycount (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS
  "libzydis-dev, libjansson-dev, libyajl-dev, libdeflate-dev, libdw-dev, libiberty-dev") # to link statically
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "Headers, static libraries, and files for pkg-config and CMake.")

foreach(component ${CPACK_COMPONENTS_ALL})
  string(TOUPPER ${component} key)
  install(FILES LICENSE RENAME copyright COMPONENT ${component}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/${CPACK_DEBIAN_${key}_PACKAGE_NAME})
endforeach()
include(CPack)
