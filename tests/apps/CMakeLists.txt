if(WARPLOOM_BUILD_APPS)
  warploom_add_subdirectories()
endif()
