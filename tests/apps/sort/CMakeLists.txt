warploom_add_test(app_sort_test
  SOURCES program_test.cpp sorter_test.cpp
  LIBRARIES warploom_sort warploom_test_fixture
  PROGRAMS warploom-sort)
