cmake_minimum_required(VERSION 3.20)
project(kiln CXX)
enable_testing()
find_package(GTest REQUIRED)

add_executable(kiln_test kiln_test.cc)
target_link_libraries(kiln_test GTest::gtest_main)
add_test(NAME kiln COMMAND kiln_test --gtest_shuffle)
