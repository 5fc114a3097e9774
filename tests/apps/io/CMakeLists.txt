warploom_add_test(app_io_test SOURCES matrix_market_test.cpp read_text_test.cpp sequences_test.cpp tables_test.cpp
                  LIBRARIES warploom_app_io ZLIB::ZLIB)

# ./fuzz builds this with libFuzzer. Compiling it here too keeps it in step with the readers.
add_library(app_io_fuzz_targets OBJECT fuzz_targets.cpp)
warploom_configure(app_io_fuzz_targets)
target_link_libraries(app_io_fuzz_targets PRIVATE warploom_app_io ZLIB::ZLIB)
