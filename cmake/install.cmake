# What `cmake --install` and `cpack` deliver. No installed file names a path, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS warploom EXPORT warploom-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY runtime/include/ host/include/ device/include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/warploom")
set(generated "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/warploom-config.cmake.in "${generated}/warploom-config.cmake"
                              INSTALL_DESTINATION "${package_dir}" NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file("${generated}/warploom-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(EXPORT warploom-targets NAMESPACE warploom:: DESTINATION "${package_dir}")
install(FILES "${generated}/warploom-config.cmake" "${generated}/warploom-config-version.cmake"
              cmake/check_tasks.cmake cmake/check_tasks.py cmake/cuda_standard.cmake DESTINATION "${package_dir}")

# The programs that have been built go along.
file(GLOB apps RELATIVE "${PROJECT_SOURCE_DIR}/apps" "${PROJECT_SOURCE_DIR}/apps/*")
foreach(app IN LISTS apps)
  if(TARGET warploom-${app})
    install(TARGETS warploom-${app} OPTIONAL)
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME
      "warploom-${PROJECT_VERSION}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git(/|$)" "^${PROJECT_SOURCE_DIR}/build")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
