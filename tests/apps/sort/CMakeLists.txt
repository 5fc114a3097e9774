warploom_add_test(app_sort_test SOURCES sorter_test.cpp program_test.cpp LIBRARIES warploom_sort)
target_compile_definitions(app_sort_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-sort>")
add_dependencies(app_sort_test warploom-sort)
