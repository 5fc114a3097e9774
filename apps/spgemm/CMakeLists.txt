add_library(warploom_spgemm STATIC extremes.cpp input/generators.cpp input/factors.cpp reference.cpp sparse_product.cu)
warploom_configure(warploom_spgemm)
target_link_libraries(warploom_spgemm PUBLIC warploom::warploom warploom_app_common warploom_app_io)

add_library(warploom_spgemm_rival STATIC cusparse_product.cpp)
warploom_configure(warploom_spgemm_rival)
target_link_libraries(warploom_spgemm_rival PUBLIC warploom_app_common CUDA::cusparse)

add_executable(warploom-spgemm main.cpp)
warploom_configure(warploom-spgemm)
target_link_libraries(warploom-spgemm PRIVATE warploom_spgemm warploom_spgemm_rival)
