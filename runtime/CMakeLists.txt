# The library. Its three folders share one include prefix, so they make one target.
set(root "${PROJECT_SOURCE_DIR}")

add_library(warploom STATIC)
add_library(warploom::warploom ALIAS warploom)
warploom_configure(warploom)
set_target_properties(warploom PROPERTIES POSITION_INDEPENDENT_CODE ON)

foreach(name binning channel cuda_platform engine_batch engine_lifetime engine_submit exit_guard geometry launches log
             memory packing trace verdict)
  target_sources(warploom PRIVATE "${root}/host/src/${name}.cpp")
endforeach()

foreach(side runtime host device)
  target_include_directories(warploom PUBLIC "$<BUILD_INTERFACE:${root}/${side}/include>")
endforeach()
target_compile_features(warploom PUBLIC cxx_std_20)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  target_compile_options(warploom INTERFACE "$<BUILD_INTERFACE:${warploom_cuda_standard}>")
else()
  target_compile_features(warploom INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
endif()
target_link_libraries(warploom PRIVATE CUDA::cudart_static spdlog::spdlog Threads::Threads)

if(WARPLOOM_CPU_BACKEND AND TARGET Boost::context)
  target_sources(warploom PRIVATE "${root}/host/src/cpu_platform.cpp" "${root}/device/cpu/fiber.cpp"
                                  "${root}/device/cpu/machine.cpp")
  target_include_directories(warploom PRIVATE "${root}/device/cpu")
  target_link_libraries(warploom PRIVATE Boost::context)
else()
  message(STATUS "Warploom: building without the CPU back end, which needs Boost.Context")
  target_sources(warploom PRIVATE "${root}/host/src/no_cpu_platform.cpp" "${root}/device/cpu/no_machine.cpp")
endif()
