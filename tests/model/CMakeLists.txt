add_test(NAME parking_model COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check")
set_tests_properties(parking_model PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS model)
