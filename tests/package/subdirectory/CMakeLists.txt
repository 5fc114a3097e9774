cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "Warploom needs sm_80 or later")
project(contains_warploom LANGUAGES CXX CUDA)

add_subdirectory(../../.. warploom)

add_executable(reverse_rows ../../../examples/standalone/reverse_rows.cu)
target_link_libraries(reverse_rows PRIVATE warploom::warploom)
