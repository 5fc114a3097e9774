# Each port has one body, which kernel.cu runs as a block and task.cu as a unit. They are tests too.
add_library(ports_contest STATIC contest.cpp)
warploom_configure(ports_contest)
target_include_directories(ports_contest PUBLIC .)
target_link_libraries(ports_contest PUBLIC warploom_app_common warploom::warploom)

foreach(port IN ITEMS top_k triangles attention)
  add_executable(port_${port} ${port}/main.cpp ${port}/kernel.cu ${port}/task.cu)
  # The kernel must not see <warploom/block.cuh>: it is the rival, as it was before the port.
  set_source_files_properties(${port}/task.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  warploom_configure(port_${port})
  target_link_libraries(port_${port} PRIVATE ports_contest)
  if(NOT WARPLOOM_QUICK_DEVICE_CODE)
    warploom_check_tasks(port_${port})
  endif()
  add_test(NAME example.port_${port} COMMAND port_${port})
  set_tests_properties(example.port_${port} PROPERTIES LABELS example SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
target_link_libraries(port_triangles PRIVATE warploom_app_io)
