warploom_add_test(app_align_test
  SOURCES aligner_test.cpp all_pairs_test.cpp chunk_pipeline_test.cpp dna_test.cpp planner_test.cpp
          program_test.cpp row_writer_test.cpp
  LIBRARIES warploom_align warploom_test_fixture ZLIB::ZLIB
  PROGRAMS warploom-align)
target_compile_definitions(app_align_test PRIVATE
  WARPLOOM_MPI_LAUNCHER="$<TARGET_PROPERTY:warploom-align,WARPLOOM_MPI_LAUNCHER>")
