cmake_minimum_required(VERSION 3.21)
project(cube LANGUAGES CXX HIP)

find_package(hip REQUIRED)

add_library(cube STATIC cube.hip)
set_target_properties(cube PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cube PRIVATE hip::host)

# Otherwise clang derives this id from the source's absolute path, which differs in each sandbox.
set_source_files_properties(cube.hip PROPERTIES COMPILE_OPTIONS -cuid=cube)
