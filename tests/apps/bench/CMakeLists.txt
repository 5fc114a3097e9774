warploom_add_test(bench_test
  SOURCES counting_sort_test.cpp picture_test.cpp program_test.cpp report_test.cpp session_test.cpp workloads_test.cpp
  LIBRARIES warploom_bench_core warploom::warploom)
target_compile_definitions(bench_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-bench>")
add_dependencies(bench_test warploom-bench)
