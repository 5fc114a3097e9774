warploom_add_test(app_spgemm_test
  SOURCES factors_test.cpp product_test.cpp program_test.cpp
  LIBRARIES warploom_spgemm warploom_test_fixture
  PROGRAMS warploom-spgemm)
