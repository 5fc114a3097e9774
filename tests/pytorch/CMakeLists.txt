# Run by the Python on the PATH, which is the one likely to have PyTorch. Without that or a GPU, it exits with 77.
if(TARGET ragged_kernels)
  add_test(NAME example.pytorch COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/ragged_test.py"
                                        $<TARGET_FILE:ragged_kernels>)
  set_tests_properties(example.pytorch PROPERTIES LABELS example SKIP_RETURN_CODE 77 TIMEOUT 900)
endif()
