# All that needs neither the runtime nor relocatable device code: workloads, rivals and reports.
add_library(warploom_bench_core STATIC
  session.cpp
  launches/counting_sort.cpp launches/uploader.cu
  ordinary/block_shapes.cpp ordinary/kernels.cu ordinary/row_job.cpp ordinary/rows.cpp
  overheads/rivals.cu
  packing/binned_launches.cu packing/estimate.cpp packing/global_scratch.cu packing/job.cu
  packing/launch_each.cu packing/packed_blocks.cu packing/stamped_launch.cu packing/workloads.cpp
  picture/drawing.cpp picture/timeline.cpp
  report/figures.cpp report/json.cpp report/regressions.cpp report/row_summary.cpp report/summary.cpp report/table.cpp)
warploom_configure(warploom_bench_core)
target_link_libraries(warploom_bench_core PUBLIC warploom_app_common PRIVATE warploom_app_io nlohmann_json::nlohmann_json)

# Dynamic parallelism needs relocatable device code, which would slow the other kernels down.
add_library(warploom_bench_device_launch STATIC packing/device_launch.cu)
warploom_configure(warploom_bench_device_launch)
set_target_properties(warploom_bench_device_launch PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
target_link_libraries(warploom_bench_device_launch PRIVATE warploom_bench_core)

set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
add_custom_target(warploom_bench_commit
  COMMAND ${CMAKE_COMMAND} "-DOUTPUT=${generated}/bench/commit.hpp" -P "${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake"
  BYPRODUCTS "${generated}/bench/commit.hpp" VERBATIM)

add_executable(warploom-bench
  contest.cpp main.cpp memory_use.cpp
  collectives/cub_rounds.cu collectives/group_rounds.cu collectives/suite.cpp
  graph/graph_runtime.cu graph/graphs.cpp graph/rivals.cu graph/scaling.cpp graph/suite.cpp
  ordinary/row_launches.cpp ordinary/row_runtime.cu ordinary/suite.cpp
  overheads/empty_runtime.cu overheads/suite.cpp
  packing/scaling.cpp packing/suite.cpp packing/table_runtime.cu
  picture/recording.cpp
  scenarios/alternating.cpp scenarios/flows.cpp scenarios/priority.cpp scenarios/service.cpp
  spawning/search_kernel.cu spawning/search_runtime.cu spawning/search_suite.cpp spawning/trees.cu)
set_source_files_properties(collectives/cub_rounds.cu collectives/group_rounds.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
warploom_configure(warploom-bench)
add_dependencies(warploom-bench warploom_bench_commit)
target_include_directories(warploom-bench PRIVATE "${generated}")
target_link_libraries(warploom-bench PRIVATE warploom_bench_device_launch warploom_bench_core warploom::warploom)
