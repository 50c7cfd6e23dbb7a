# The package holds a whole relocatable tree, in which each part finds the others as usual.
# A wheel cannot hold symbolic links, so each library is one file, named by its soname.
set_target_properties(steadycount steadycount-test PROPERTIES VERSION 0 INSTALL_RPATH $ORIGIN)
set_target_properties(steadycount-python PROPERTIES INSTALL_RPATH $ORIGIN/lib)

install(TARGETS steadycount-python LIBRARY DESTINATION steadycount)
install(TARGETS steadycount steadycount-test LIBRARY DESTINATION steadycount/lib NAMELINK_SKIP)
install(TARGETS steadycount-command DESTINATION steadycount/bin)
install(TARGETS steadycount-analysis DESTINATION steadycount/libexec)
if(TARGET steadycount-launcher)
  install(TARGETS steadycount-launcher DESTINATION steadycount/libexec/steadycount)
endif()
