warploom_add_test(engine_tests SOURCES allocation_test.cpp context_test.cpp counting_new.cpp driver.cu verdict_test.cpp
                  LIBRARIES warploom_test_support LABELS host)
target_include_directories(engine_tests PRIVATE "${PROJECT_SOURCE_DIR}/host/src")
if(TARGET nlohmann_json::nlohmann_json)
  target_sources(engine_tests PRIVATE trace_test.cpp)
  target_link_libraries(engine_tests PRIVATE nlohmann_json::nlohmann_json)
endif()
