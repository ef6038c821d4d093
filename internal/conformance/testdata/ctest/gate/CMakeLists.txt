cmake_minimum_required(VERSION 3.20)
project(bell NONE)
enable_testing()

add_test(NAME bell.hangs COMMAND true)
add_test(NAME bell.rings COMMAND false)
add_test(NAME bell.stops COMMAND true)
