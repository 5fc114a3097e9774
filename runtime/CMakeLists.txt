# The library. Its three folders share one include prefix, so they make one target.
set(root "${PROJECT_SOURCE_DIR}")

add_library(warploom STATIC)
add_library(warploom::warploom ALIAS warploom)
warploom_configure(warploom)
# Each shared library that links this one keeps its copy to itself, as it does its CUDA runtime, which alone knows its
# kernels.
set_target_properties(warploom PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS "${root}/host/src/*/*.cpp")
list(FILTER sources EXCLUDE REGEX "cpu_platform\\.cpp$")
target_sources(warploom PRIVATE ${sources})
target_include_directories(warploom PRIVATE "${root}/host/src")

foreach(side runtime host device)
  target_include_directories(warploom PUBLIC "$<BUILD_INTERFACE:${root}/${side}/include>")
endforeach()
target_compile_features(warploom PUBLIC cxx_std_20 INTERFACE "$<BUILD_INTERFACE:${warploom_cuda_feature}>")
target_compile_options(warploom INTERFACE "$<BUILD_INTERFACE:${warploom_cuda_standard}>")
if(NOT PROJECT_IS_TOP_LEVEL)
  # As with the installed package, a consumer's warning flags stop at these headers.
  set_target_properties(warploom PROPERTIES SYSTEM ON)
endif()
target_link_libraries(warploom PRIVATE CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS})

if(warploom_has_cpu_backend)
  target_sources(warploom PRIVATE "${root}/host/src/platform/cpu_platform.cpp" "${root}/device/cpu/fiber.cpp"
                                  "${root}/device/cpu/machine.cpp")
  target_include_directories(warploom PRIVATE "${root}/device/cpu")
  target_link_libraries(warploom PRIVATE Boost::context)
else()
  message(STATUS "Warploom: building without the CPU back end, which needs Boost.Context")
  target_sources(warploom PRIVATE "${root}/host/src/platform/no_cpu_platform.cpp"
                                  "${root}/device/cpu/no_machine.cpp")
endif()
