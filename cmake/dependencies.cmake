# Third-party packages: the system's copy if there is one, else a pinned download.
include(FetchContent)

macro(warploom_require name version repository tag)
  find_package(${name} ${version} QUIET)
  if(NOT ${name}_FOUND)
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON SYSTEM)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

find_package(CUDAToolkit 12.9 REQUIRED)  # the first with cuda::minimum and cuda::maximum
find_package(Threads REQUIRED)
# A downloaded spdlog is part of the static library's link line, so it is built and installed like it.
set(SPDLOG_BUILD_PIC ON)
set(SPDLOG_INSTALL ${WARPLOOM_INSTALL})
warploom_require(spdlog 1.9 gabime/spdlog v1.15.3)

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
