cmake_minimum_required(VERSION 3.18)
project(tags CXX)

find_package(steadycount REQUIRED)
find_package(GTest REQUIRED)

option(PLANT_REGRESSION "Build the quadratic version, to see the gates fail" OFF)
add_library(tags tags.cpp)
if(PLANT_REGRESSION)
  target_compile_definitions(tags PRIVATE PLANT_REGRESSION)
endif()

add_executable(tags_test tags_test.cpp)
target_link_libraries(tags_test PRIVATE tags GTest::gtest_main steadycount::steadycount-test)

enable_testing()
steadycount_add_test(NAME tags COMMAND tags_test)
