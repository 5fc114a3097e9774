#include "io/input/gzip_decoder.hpp"

#include <new>
#include <utility>

#include "io/input/input_error.hpp"

namespace warploom::io {
namespace {

constexpr int gzip_only = MAX_WBITS + 16;
constexpr std::size_t longest_extra_field = 65'535;
constexpr std::size_t output_bytes = 1 << 17;

}  // namespace

gzip_decoder::gzip_decoder(std::string name)
    : name_(std::move(name)), extra_field_(longest_extra_field), output_(output_bytes) {
  if (inflateInit2(&stream_, gzip_only) != Z_OK) throw std::bad_alloc();
  start_member();
}

gzip_decoder::~gzip_decoder() { inflateEnd(&stream_); }

void gzip_decoder::unpack(std::string_view bytes, std::string& text) {
  while (!bytes.empty()) {
    const bool between_members = stream_.total_in == 0;
    if (between_members && !bytes.starts_with(gzip_magic.front())) in_padding_ = true;
    if (in_padding_) break;
    bytes.remove_prefix(inflate_some(bytes, text));
  }
  if (bytes.find_first_not_of('\0') != std::string_view::npos) {
    fail("plain text or other data follows the gzip data, after " + std::to_string(member_start_) +
         " bytes: the file is damaged, or a gzip file was joined with a plain one");
  }
}

void gzip_decoder::finish() const {
  if (stream_.total_in != 0) fail("the gzip data is truncated");
  // Some sequencers' software writes no end block, so the message gives a way on.
  if (needs_end_block_) {
    fail("the bgzip data is truncated: it has no end block. If you know it to be whole, unpack it with gzip -d first");
  }
}

void gzip_decoder::start_member() {
  header_ = {.extra = extra_field_.data(), .extra_max = longest_extra_field};
  inflateReset(&stream_);
  inflateGetHeader(&stream_, &header_);
}

/// Returns how many bytes it took. Output that did not fit comes with the next call, before the member's trailer.
std::size_t gzip_decoder::inflate_some(std::string_view bytes, std::string& text) {
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));  // zlib only reads it
  stream_.avail_in = bytes.size();
  stream_.next_out = output_.data();
  stream_.avail_out = output_.size();
  const int status = inflate(&stream_, Z_NO_FLUSH);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK && status != Z_STREAM_END) fail_damaged(stream_.msg != nullptr ? stream_.msg : zError(status));

  text.append(reinterpret_cast<const char*>(output_.data()), output_.size() - stream_.avail_out);
  if (status == Z_STREAM_END) end_member();
  return bytes.size() - stream_.avail_in;
}

void gzip_decoder::end_member() {
  const bool is_block = is_bgzip_block();
  if (needs_end_block_ && !is_block) {
    fail("the bgzip data is truncated after " + std::to_string(member_start_) +
         " bytes: other gzip data follows where its end block belongs");
  }
  needs_end_block_ = is_block && stream_.total_out != 0;  // an end block is an empty one
  member_start_ += stream_.total_in;
  start_member();
}

/// Whether the member that just ended has the subfield BC, whose two bytes hold its size less one. No checksum covers
/// that subfield, so one with only the name or only the size right is a damaged one.
bool gzip_decoder::is_bgzip_block() const {
  const auto number_at = [&](std::size_t at) -> uLong { return extra_field_[at] + 256 * extra_field_[at + 1]; };
  for (std::size_t at = 0; at + 6 <= header_.extra_len; at += 4 + number_at(at + 2)) {
    const bool has_name = extra_field_[at] == 'B' && extra_field_[at + 1] == 'C';
    const bool has_size = number_at(at + 2) == 2 && number_at(at + 4) + 1 == stream_.total_in;
    if (has_name != has_size) fail_damaged("incorrect bgzip block header");
    if (has_name) return true;
  }
  return false;
}

void gzip_decoder::fail(const std::string& cause) const { throw input_error(name_ + ": " + cause); }

void gzip_decoder::fail_damaged(const std::string& detail) const {
  fail("the gzip data is damaged within its first " + std::to_string(member_start_ + stream_.total_in) +
       " bytes: " + detail);
}

}  // namespace warploom::io
