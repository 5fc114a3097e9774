# Each way of adopting the library, tried from outside the build tree.
set(ways fetch_content subdirectory gpu_only oldest_toolkit)
if(WARPLOOM_INSTALL AND NOT WARPLOOM_SANITIZE)
  list(APPEND ways installed versions archive relocatable_code device_debug own_spdlog)
endif()
foreach(way IN LISTS ways)
  add_test(NAME package.${way}
           COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/package_test.py" "package.test_${way}")
  set_tests_properties(package.${way} PROPERTIES LABELS package TIMEOUT 1200 SKIP_REGULAR_EXPRESSION "\\(skipped=")
  set_property(TEST package.${way} PROPERTY COST 30)  # start early, and not when the other cores have nothing left
  set_property(TEST package.${way} PROPERTY ENVIRONMENT
    "WARPLOOM_BUILD_DIR=${PROJECT_BINARY_DIR}" "CMAKE=${CMAKE_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}"
    "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CXX=${CMAKE_CXX_COMPILER}" "CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()
