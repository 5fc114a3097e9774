# What ported kernels use. All of it needs a GPU.
find_path(WARPLOOM_CUCO_DIR cuco/static_set_ref.cuh HINTS "${PROJECT_SOURCE_DIR}/build/tools/raft/libraft/include"
          DOC "The folder that holds cuCollections' cuco/; its test skips without")

warploom_add_test(porting_tests SOURCES async_test.cu block_code_test.cu block_calls_test.cu libraries_test.cu
  LIBRARIES warploom_test_fixture LABELS porting)
# <warploom/block.cuh> holds for the rest of its file.
set_source_files_properties(block_code_test.cu block_calls_test.cu PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(WARPLOOM_CUCO_DIR)
  # A link to that one folder, since RAFT's also has a Thrust and a CUB of its own.
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/include")
  file(CREATE_LINK "${WARPLOOM_CUCO_DIR}/cuco" "${CMAKE_CURRENT_BINARY_DIR}/include/cuco" SYMBOLIC)
  target_include_directories(porting_tests SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
  set_source_files_properties(libraries_test.cu PROPERTIES COMPILE_OPTIONS "--extended-lambda;--expt-relaxed-constexpr")
endif()
