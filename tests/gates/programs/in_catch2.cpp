#if __has_include(<catch2/catch_test_macros.hpp>) /* version 3 */
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif
#include <steadycount/test.h>

#define CASE(name) TEST_CASE(#name)
#include "cases.h"
