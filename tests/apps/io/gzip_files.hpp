// Makes the bytes of gzip and bgzip files.
#pragma once

#include <gtest/gtest.h>
#include <zlib.h>

#include <string>

namespace warploom::test {

/// One gzip member, with an extra field if one is given.
inline std::string gzip(std::string text, std::string extra_field = "") {
  const auto bytes_of = [](std::string& bytes) { return reinterpret_cast<Bytef*>(bytes.data()); };
  std::string packed(compressBound(text.size()) + extra_field.size() + 32, '\0');
  z_stream stream{.next_in = bytes_of(text),
                  .avail_in = static_cast<uInt>(text.size()),
                  .next_out = bytes_of(packed),
                  .avail_out = static_cast<uInt>(packed.size())};
  gz_header header{.os = 255,
                   .extra = extra_field.empty() ? nullptr : bytes_of(extra_field),
                   .extra_len = static_cast<uInt>(extra_field.size())};
  EXPECT_EQ(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
  EXPECT_EQ(deflateSetHeader(&stream, &header), Z_OK);
  EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

/// One block of a bgzip file. That of no text is the end block.
inline std::string bgzip_block(const std::string& text, const std::string& other_subfields = "") {
  const auto with_size = [&](std::size_t size) {
    const std::string subfield = {'B', 'C', 2, 0, static_cast<char>(size % 256), static_cast<char>(size / 256)};
    return gzip(text, other_subfields + subfield);
  };
  return with_size(with_size(0).size() - 1);
}

inline std::string bgzip(const std::string& text, std::size_t letters_per_block = 65'280) {
  std::string packed;
  for (std::size_t at = 0; at < text.size(); at += letters_per_block) {
    packed += bgzip_block(text.substr(at, letters_per_block));
  }
  return packed + bgzip_block("");
}

}  // namespace warploom::test
