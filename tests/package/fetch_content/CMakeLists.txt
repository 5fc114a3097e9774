cmake_minimum_required(VERSION 3.25)
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "Warploom needs sm_80 or later")
project(fetches_warploom LANGUAGES CXX CUDA)

include(FetchContent)
FetchContent_Declare(warploom GIT_REPOSITORY "${WARPLOOM_URL}" GIT_TAG main)
FetchContent_MakeAvailable(warploom)

add_executable(reverse_rows ../../../examples/standalone/reverse_rows.cu)
target_link_libraries(reverse_rows PRIVATE warploom::warploom)
