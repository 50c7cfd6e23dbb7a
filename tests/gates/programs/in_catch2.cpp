#include <catch2/catch.hpp>
#include <steadycount/test.h>

#define CASE(name) TEST_CASE(#name)
#include "cases.h"
