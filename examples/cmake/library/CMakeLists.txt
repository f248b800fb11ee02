cmake_minimum_required(VERSION 3.21)
project(cube LANGUAGES CXX HIP)

find_package(hip REQUIRED)

add_library(cube STATIC cube.hip)
set_target_properties(cube PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cube PRIVATE hip::host)
