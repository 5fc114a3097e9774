# Each runtime type compiles a whole worker, so the tests share a few, built once here.
add_library(warploom_test_support STATIC fixture.cpp plain_runtime.cu spawning_runtime.cu)
warploom_configure(warploom_test_support)
target_include_directories(warploom_test_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(warploom_test_support PUBLIC warploom::warploom CUDA::cudart_static GTest::gmock)
