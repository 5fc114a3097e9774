warploom_add_test(device_tests
  SOURCES collectives_test.cu group_test.cu queue_counter_test.cu sort_test.cu types_test.cu
  LIBRARIES warploom_test_fixture LABELS device)
set_source_files_properties(types_test.cu PROPERTIES COMPILE_OPTIONS --extended-lambda)
if(warploom_has_cpu_backend)
  target_sources(device_tests PRIVATE arena_test.cu)
  target_include_directories(device_tests PRIVATE "${PROJECT_SOURCE_DIR}/device/cpu")
endif()
