# The installed tree. No path in it is absolute, so it can be moved as a whole.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/steadycount)

function(steady_install_library name description requires)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN)
  install(TARGETS ${name} ${name}-static EXPORT steadycount
    LIBRARY COMPONENT library NAMELINK_COMPONENT development
    ARCHIVE COMPONENT development)

  get_target_property(private_libraries ${name}-static INTERFACE_LINK_LIBRARIES)
  list(FILTER private_libraries EXCLUDE REGEX "^steady")
  list(TRANSFORM private_libraries PREPEND -l REGEX "^[^-/]")
  list(JOIN private_libraries " " private_libraries)
  file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
  file(RELATIVE_PATH libdir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  # Outside the system's own directories, a program would link and then fail to start.
  if(NOT CMAKE_SKIP_INSTALL_RPATH)
    set(run_path [[-Wl,-rpath,${libdir}]])
  endif()
  configure_file(cmake/library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

steady_install_library(steadycount "${PROJECT_DESCRIPTION}" "")
set_target_properties(steadycount-command PROPERTIES EXPORT_NAME command)
install(TARGETS steadycount-command EXPORT steadycount RUNTIME COMPONENT command)
# src/base/installed.c looks for these in libexec.
if(TARGET steadycount-launcher)
  install(TARGETS steadycount-launcher RUNTIME DESTINATION libexec/steadycount COMPONENT library)
endif()
if(STEADYCOUNT_ANALYSIS)
  steady_install_library(steadycount-test "Performance assertions, baselines and profiles"
    steadycount)
  install(TARGETS steadycount-analysis RUNTIME DESTINATION libexec COMPONENT command)
endif()

install(DIRECTORY include/ TYPE INCLUDE COMPONENT development)
install(EXPORT steadycount NAMESPACE steadycount:: FILE steadycount-targets.cmake
  DESTINATION ${package_directory} COMPONENT development)
configure_file(cmake/config.cmake.in steadycount-config.cmake COPYONLY)
write_basic_package_version_file(steadycount-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/steadycount-config.cmake
  ${PROJECT_BINARY_DIR}/steadycount-config-version.cmake ${cmake_helpers}
  DESTINATION ${package_directory} COMPONENT development)

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC COMPONENT command)
install(DIRECTORY docs TYPE DOC COMPONENT command)
install(DIRECTORY contrib DESTINATION ${CMAKE_INSTALL_DATADIR}/steadycount COMPONENT command
  OPTIONAL)

# The command writes its own manual, so a cross build has none.
if(NOT CMAKE_CROSSCOMPILING)
  set(manuals ${PROJECT_BINARY_DIR}/manuals)
  add_custom_command(OUTPUT ${manuals}/man1/steadycount.1
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:steadycount-command> -DOUT=${manuals}
      -P ${PROJECT_SOURCE_DIR}/cmake/write-manuals.cmake
    DEPENDS steadycount-command $<TARGET_NAME_IF_EXISTS:steadycount-analysis> VERBATIM)
  add_custom_target(steadycount-manuals ALL DEPENDS ${manuals}/man1/steadycount.1)
  set(zsh_directory site-functions)
  if(CMAKE_INSTALL_PREFIX STREQUAL "/usr" AND EXISTS /etc/debian_version)
    set(zsh_directory vendor-completions)
  endif()
  install(DIRECTORY ${manuals}/man1 TYPE MAN COMPONENT command)
  install(FILES ${manuals}/bash/steadycount
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
  install(FILES ${manuals}/zsh/_steadycount
    DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_directory} COMPONENT command)
endif()
