if(WARPLOOM_BUILD_APPS)
  warploom_add_subdirectories()
  warploom_add_test(all_apps_test
    SOURCES blocking_launches_test.cpp
    LIBRARIES warploom_test_fixture
    PROGRAMS warploom-align warploom-bench warploom-chains warploom-info warploom-sort warploom-spgemm warploom-stream)
endif()
