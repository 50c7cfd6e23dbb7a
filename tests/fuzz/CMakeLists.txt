# The parsers are compiled again with sanitizers. An archive supplies whatever else they need.
file(GLOB sources CONFIGURE_DEPENDS ../../src/events/*.c ../../src/base/cpus.c)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(steady_sanitized OBJECT ${sources})
target_link_libraries(steady_sanitized PUBLIC steady_flags)
target_compile_options(steady_sanitized PUBLIC -O1 ${sanitizers})
# Where addresses are much randomised, a movable program can land on the sanitizer's shadow.
target_link_options(steady_sanitized PUBLIC ${sanitizers} -no-pie)
add_library(steady_unsanitized STATIC
  $<TARGET_OBJECTS:steady_base> $<TARGET_OBJECTS:steady_counting>)
set_target_properties(steady_unsanitized PROPERTIES ARCHIVE_OUTPUT_DIRECTORY .)

steady_unit_tests(test_*.c steady_sanitized steady_host steady_sim_model steady_unsanitized)
