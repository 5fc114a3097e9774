warploom_add_test(stream_test SOURCES stream_test.cpp LIBRARIES warploom_stream warploom_test_support)
target_compile_definitions(stream_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-stream>")
add_dependencies(stream_test warploom-stream)
