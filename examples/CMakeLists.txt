# The examples are tests too. One that needs a GPU and finds none exits with 77.
foreach(source IN ITEMS standalone/reverse_rows.cu tutorial/0_kernel.cu tutorial/1_task.cu tutorial/2_tuned.cu
                        tutorial/3_stream.cu)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  warploom_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE warploom::warploom)
  add_test(NAME example.${name} COMMAND example_${name})
  set_tests_properties(example.${name} PROPERTIES LABELS example SKIP_RETURN_CODE 77 TIMEOUT 300)
  if(NOT warploom_has_cpu_backend)
    set_tests_properties(example.${name} PROPERTIES SKIP_REGULAR_EXPRESSION "CPU back end")
  endif()
endforeach()
set_tests_properties(example.reverse_rows PROPERTIES PASS_REGULAR_EXPRESSION "^3 2 1 4 9 8 7 6 5 \n$")

if(WARPLOOM_BUILD_APPS)
  add_subdirectory(graphs)
  add_subdirectory(ports)
endif()

# The part of the PyTorch extension that needs no PyTorch. pytorch/ragged.py compiles the rest, and loads both.
add_library(ragged_kernels SHARED pytorch/ragged.cu pytorch/plain.cu)
warploom_configure(ragged_kernels)
set_target_properties(ragged_kernels PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(ragged_kernels PRIVATE warploom::warploom)
