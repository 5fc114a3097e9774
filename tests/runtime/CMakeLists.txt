file(GLOB sources CONFIGURE_DEPENDS *_test.cpp *_test.cu)
warploom_add_test(runtime_tests SOURCES ${sources} LIBRARIES warploom_test_support LABELS runtime)
