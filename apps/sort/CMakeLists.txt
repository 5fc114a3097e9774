add_library(warploom_sort STATIC key_file.cpp ragged_array.cpp segment_sorter.cu shapes.cpp)
warploom_configure(warploom_sort)
target_link_libraries(warploom_sort PUBLIC warploom::warploom warploom_app_common warploom_app_io)

add_library(warploom_sort_rival STATIC cub_sorter.cu)
warploom_configure(warploom_sort_rival)
target_link_libraries(warploom_sort_rival PUBLIC warploom_app_common)

add_executable(warploom-sort main.cpp)
warploom_configure(warploom-sort)
target_link_libraries(warploom-sort PRIVATE warploom_sort warploom_sort_rival)
