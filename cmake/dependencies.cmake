# Third-party packages: the system's copy if there is one, else a pinned download.
include(FetchContent)

macro(warploom_require name version repository tag)
  find_package(${name} ${version} QUIET)
  if(NOT ${name}_FOUND)
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

if(WARPLOOM_BUILD_APPS OR WARPLOOM_BUILD_TESTS)
  find_package(CUDAToolkit 12.9 REQUIRED)  # the first with cuda::minimum and cuda::maximum
else()
  find_package(CUDAToolkit 12.6 REQUIRED)
endif()
find_package(Threads REQUIRED)

set(warploom_has_cpu_backend OFF)
if(WARPLOOM_CPU_BACKEND)
  find_package(Boost 1.71 CONFIG QUIET COMPONENTS context)
  if(TARGET Boost::context)
    set(warploom_has_cpu_backend ON)
  endif()
endif()

if(WARPLOOM_BUILD_APPS)
  find_package(ZLIB REQUIRED)
  warploom_require(CLI11 2.1 CLIUtils/CLI11 v2.5.0)
  warploom_require(nlohmann_json 3.10 nlohmann/json v3.12.0)
endif()

if(WARPLOOM_BUILD_TESTS)
  set(INSTALL_GTEST OFF)
  warploom_require(GTest 1.11 google/googletest v1.17.0)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
endif()
