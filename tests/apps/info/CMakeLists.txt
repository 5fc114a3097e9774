warploom_add_test(app_info_test
  SOURCES info_test.cpp
  LIBRARIES warploom_info warploom::warploom
  PROGRAMS warploom-info)
