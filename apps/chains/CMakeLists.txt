add_library(warploom_chains STATIC chain_runner.cu chains.cpp)
warploom_configure(warploom_chains)
target_link_libraries(warploom_chains PUBLIC warploom_app_common warploom::warploom)

# Dynamic parallelism needs relocatable device code, which would slow the other kernels down.
add_library(warploom_chains_device_launches STATIC device_launches.cu)
warploom_configure(warploom_chains_device_launches)
set_target_properties(warploom_chains_device_launches PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_link_libraries(warploom_chains_device_launches PRIVATE warploom_app_common)

add_executable(warploom-chains compare.cpp main.cpp rivals.cu)
warploom_configure(warploom-chains)
target_link_libraries(warploom-chains PRIVATE warploom_chains warploom_chains_device_launches)
