# warploom_check_tasks(<target>) fails the compilation of any of its CUDA files whose tasks use what is a block's.
function(warploom_check_tasks target)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER
               "${Python3_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_tasks.py" ${launcher})
endfunction()
