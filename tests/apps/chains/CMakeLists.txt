warploom_add_test(app_chains_test
  SOURCES chains_test.cpp
  LIBRARIES warploom_chains warploom_test_fixture
  PROGRAMS warploom-chains)
