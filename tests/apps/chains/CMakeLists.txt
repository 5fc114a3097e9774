warploom_add_test(chains_test SOURCES chains_test.cpp LIBRARIES warploom_chains warploom_test_support)
target_compile_definitions(chains_test PRIVATE WARPLOOM_PROGRAM_DIR="$<TARGET_FILE_DIR:warploom-chains>")
add_dependencies(chains_test warploom-chains)
