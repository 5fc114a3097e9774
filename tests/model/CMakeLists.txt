foreach(model IN ITEMS completion graph parking relaunch share)
  add_test(NAME ${model}_model COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${model})
  set_tests_properties(${model}_model PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 LABELS model)
endforeach()
