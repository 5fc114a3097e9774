add_library(warploom_stream STATIC chunking.cpp pipeline.cu readings.cpp)
warploom_configure(warploom_stream)
target_link_libraries(warploom_stream PUBLIC warploom_app_common warploom::warploom Threads::Threads)

add_executable(warploom-stream compare.cpp host_array.cpp main.cpp rivals.cu)
warploom_configure(warploom-stream)
target_link_libraries(warploom-stream PRIVATE warploom_stream)
