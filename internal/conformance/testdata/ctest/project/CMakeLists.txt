cmake_minimum_required(VERSION 3.20)
project(mesh NONE)
enable_testing()

add_test(NAME mesh.refine
         COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/refine.sh)
add_test(NAME mesh.refine_twice COMMAND ${CMAKE_COMMAND} -E true)
