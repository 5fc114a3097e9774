warploom_add_test(app_info_test SOURCES info_test.cpp LIBRARIES warploom_info warploom::warploom)
target_compile_definitions(app_info_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-info>")
add_dependencies(app_info_test warploom-info)
