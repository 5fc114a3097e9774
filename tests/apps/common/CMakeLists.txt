warploom_add_test(app_common_test SOURCES command_line_test.cpp output_file_test.cpp reporting_test.cpp
                  LIBRARIES warploom_app_common)
