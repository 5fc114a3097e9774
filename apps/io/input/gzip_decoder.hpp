#pragma once

#include <zlib.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warploom::io {

inline constexpr std::string_view gzip_magic = "\x1F\x8B";

/// Unpacks a series of gzip members (RFC 1952), among which may be the blocks of bgzip files (BGZF, in section 4.1 of
/// the SAM specification). Only zeros may follow the last. Throws input_error.
///
/// zlib's inflate parses and checks each member, and this class only what lies between them, where the libraries' own
/// readers lose data. gzread drops whatever follows gzip data. Neither it nor libdeflate knows bgzip's end block, and
/// htslib does not look for that block in a file that also holds plain gzip.
class gzip_decoder {
 public:
  /// `name` is for messages.
  explicit gzip_decoder(std::string name);
  gzip_decoder(const gzip_decoder&) = delete;
  gzip_decoder& operator=(const gzip_decoder&) = delete;
  ~gzip_decoder();

  /// Takes the next bytes, fewer than 2^32, and appends what they hold to `text`.
  void unpack(std::string_view bytes, std::string& text);

  /// Throws unless the data may end here.
  void finish() const;

 private:
  void start_member();
  std::size_t inflate_some(std::string_view bytes, std::string& text);
  void end_member();
  [[nodiscard]] bool is_bgzip_block() const;
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail_damaged(const std::string& detail) const;

  std::string name_;
  z_stream stream_{};
  gz_header header_{};
  std::vector<Bytef> extra_field_;
  std::vector<Bytef> output_;
  std::uint64_t member_start_ = 0;
  bool needs_end_block_ = false;
  bool in_padding_ = false;
};

}  // namespace warploom::io
