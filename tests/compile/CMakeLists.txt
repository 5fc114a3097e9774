# Tests of what the compiler makes of the library, and of wrong uses of it.

# Each header is the only line of a source file. The .hpp ones go to the host compiler, which is not told where CUDA is.
set(root "${PROJECT_SOURCE_DIR}")
file(GLOB_RECURSE headers CONFIGURE_DEPENDS
     "${root}/runtime/include/*.hpp" "${root}/runtime/include/*.cuh" "${root}/host/include/*.hpp"
     "${root}/device/include/*.hpp")
list(TRANSFORM headers REPLACE ".*/include/" "")
list(APPEND headers warploom/device/task/atomic.cuh warploom/device/task/group.cuh warploom/device/task/warp.cuh)

add_library(headers_alone OBJECT)
warploom_configure(headers_alone)
set_target_properties(headers_alone PROPERTIES CUDA_ARCHITECTURES 80-virtual)
target_link_libraries(headers_alone PRIVATE warploom::warploom)
foreach(header IN LISTS headers)
  string(REGEX REPLACE "\\.hpp$" ".cpp" source "${CMAKE_CURRENT_BINARY_DIR}/${header}")
  string(REGEX REPLACE "\\.cuh$" ".cu" source "${source}")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include <${header}>\n")
  target_sources(headers_alone PRIVATE "${source}")
  set_source_files_properties("${source}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endforeach()

warploom_add_test(static_shared_test SOURCES static_shared_test.cu LIBRARIES warploom::warploom LABELS compile)

foreach(name IN ITEMS block_code snippets worker_code wrong_tasks)
  add_test(NAME compile.${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py")
  set_tests_properties(compile.${name} PROPERTIES LABELS compile TIMEOUT 1200 COST 60
                                                  ENVIRONMENT "CUDACXX=${CMAKE_CUDA_COMPILER}")
endforeach()
