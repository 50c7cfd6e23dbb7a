add_library(steady_translator OBJECT absent.c)
target_link_libraries(steady_translator PUBLIC steady_flags)
