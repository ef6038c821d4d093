cmake_minimum_required(VERSION 3.20)
project(dice CXX)
enable_testing()
find_package(Catch2 REQUIRED)

add_executable(dice_tests dice_tests.cpp)
target_link_libraries(dice_tests Catch2::Catch2WithMain)
add_test(NAME dice COMMAND dice_tests --rng-seed $ENV{BUILD_NUMBER} --durations yes)
