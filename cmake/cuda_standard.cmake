# CMake learned nvcc's -std=c++20 in 3.25.2, and Debian 12 has 3.25.1. The installed package includes this file too,
# because what counts is the CMake of whoever compiles the .cu files.
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  set(warploom_cuda_standard "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>")
  set(warploom_cuda_feature "")
else()
  set(warploom_cuda_standard "")
  set(warploom_cuda_feature cuda_std_20)
endif()
