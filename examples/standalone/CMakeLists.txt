cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "Warploom needs sm_80 or later")
project(reverse_rows LANGUAGES CXX CUDA)

find_package(warploom 0.1 REQUIRED)

add_executable(reverse_rows reverse_rows.cu)
target_link_libraries(reverse_rows PRIVATE warploom::warploom)
