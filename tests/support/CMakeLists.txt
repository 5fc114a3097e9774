add_library(warploom_test_fixture STATIC fixture.cpp)
warploom_configure(warploom_test_fixture)
target_include_directories(warploom_test_fixture PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(warploom_test_fixture PUBLIC warploom::warploom CUDA::cudart_static GTest::gmock)

# Each runtime type compiles a whole worker, so the tests share a few, built once here.
unset(CMAKE_CUDA_FLAGS_RELEASE)  # back to the optimised flags, since the CPU back end spends its time in these
add_library(warploom_test_support STATIC graph_runtime.cu plain_runtime.cu spawning_runtime.cu)
warploom_configure(warploom_test_support)
target_link_libraries(warploom_test_support PUBLIC warploom_test_fixture)
