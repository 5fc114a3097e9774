add_library(warploom_app_io STATIC
  csr_matrix.cpp fields.cpp line_reader.cpp matrix_market.cpp pair_header.cpp pair_list.cpp scoring_matrix.cpp
  sequences.cpp input/gzip_decoder.cpp input/read_text.cpp)
warploom_configure(warploom_app_io)
target_include_directories(warploom_app_io PUBLIC "${PROJECT_SOURCE_DIR}/apps")
target_link_libraries(warploom_app_io PRIVATE ZLIB::ZLIB)
