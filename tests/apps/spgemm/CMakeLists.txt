warploom_add_test(app_spgemm_test SOURCES product_test.cpp program_test.cpp LIBRARIES warploom_spgemm)
target_compile_definitions(app_spgemm_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-spgemm>")
add_dependencies(app_spgemm_test warploom-spgemm)
