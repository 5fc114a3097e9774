warploom_add_test(app_align_test SOURCES aligner_test.cpp partition_test.cpp planner_test.cpp program_test.cpp
                  LIBRARIES warploom_app_align)
add_dependencies(app_align_test warploom-align)
target_compile_definitions(app_align_test PRIVATE
  WARPLOOM_ALIGN_PROGRAM="$<TARGET_FILE:warploom-align>"
  WARPLOOM_MPI_LAUNCHER="$<TARGET_PROPERTY:warploom-align,WARPLOOM_MPI_LAUNCHER>")
