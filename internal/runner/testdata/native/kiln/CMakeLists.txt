project(kiln)
enable_testing()
add_subdirectory(tests)
