add_library(warploom_info STATIC occupancy.cpp)
warploom_configure(warploom_info)
target_link_libraries(warploom_info PUBLIC warploom_app_common)

add_executable(warploom-info main.cpp geometry.cu)
warploom_configure(warploom-info)
target_link_libraries(warploom-info PRIVATE warploom_info warploom::warploom)
