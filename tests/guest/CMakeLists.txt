# Warploom beside a program's other threads and libraries. Each test runs in a process of its own.

# Two plug-ins, built as Python extensions are. Each has its own Warploom and its own CUDA runtime.
add_library(plugin_code OBJECT plugin.cu)
warploom_configure(plugin_code)
set_target_properties(plugin_code PROPERTIES POSITION_INDEPENDENT_CODE ON CUDA_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(plugin_code PUBLIC warploom::warploom)
foreach(plugin IN ITEMS first_plugin second_plugin)
  add_library(${plugin} MODULE)
  warploom_configure(${plugin})
  set_target_properties(${plugin} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  target_link_libraries(${plugin} PRIVATE plugin_code)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_test.cu)
warploom_add_test(guest_tests SOURCES ${sources} LIBRARIES warploom_test_support ${CMAKE_DL_LIBS} LABELS runtime
                  PROGRAMS first_plugin second_plugin)
