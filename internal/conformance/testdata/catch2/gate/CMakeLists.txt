cmake_minimum_required(VERSION 3.20)
project(bell CXX)
find_package(Catch2 REQUIRED)

add_executable(bell_tests bell_tests.cpp)
target_link_libraries(bell_tests Catch2::Catch2WithMain)
