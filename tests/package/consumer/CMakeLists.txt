# A program that takes every path of the worker, built as its options say. It has a spdlog of its own.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "Warploom needs sm_80 or later")
project(consumer LANGUAGES CXX CUDA)

if(WITH_SOURCES)
  add_subdirectory(../../.. warploom)
else()
  find_package(warploom REQUIRED)
endif()
find_package(spdlog REQUIRED)

add_executable(consumer main.cu log.cpp)
target_link_libraries(consumer PRIVATE warploom::warploom spdlog::spdlog_header_only)
if(CMAKE_CUDA_SEPARABLE_COMPILATION)
  target_sources(consumer PRIVATE weight.cu)
endif()
