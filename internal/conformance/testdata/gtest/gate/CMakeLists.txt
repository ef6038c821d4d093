cmake_minimum_required(VERSION 3.20)
project(bell CXX)
find_package(GTest REQUIRED)

add_executable(bell_test bell_test.cc)
target_link_libraries(bell_test GTest::gtest_main)
