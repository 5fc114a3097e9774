warploom_add_test(app_stream_test
  SOURCES stream_test.cpp
  LIBRARIES warploom_stream warploom_test_fixture
  PROGRAMS warploom-stream)
