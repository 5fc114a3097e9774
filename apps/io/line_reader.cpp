#include "io/line_reader.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "io/fields.hpp"

namespace warploom::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr unsigned chunk_bytes = 1 << 17;

struct gzip_closer {
  void operator()(gzFile file) const { gzclose(file); }
};

}  // namespace

std::string read_text(const std::string& path) {
  const auto failure = [&](const std::string& cause) { return input_error(path + ": " + cause); };
  const std::unique_ptr<gzFile_s, gzip_closer> file(gzopen(path.c_str(), "rb"));
  if (!file) throw failure(std::strerror(errno));

  std::string text;
  std::string chunk(chunk_bytes, '\0');
  for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk_bytes)) > 0;) {
    if (std::memchr(chunk.data(), '\0', count) != nullptr) {
      throw failure("binary or UTF-16 data; save it as ASCII or UTF-8 text, plain or gzip");
    }
    text.append(chunk.data(), count);
  }

  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status == Z_ERRNO) throw failure(std::strerror(errno));
  if (status == Z_BUF_ERROR) throw failure("the gzip data is truncated");
  if (status != Z_OK) throw failure("the gzip data is damaged");

  // Text pasted from a web page has these, and one after an id would silently become part of it.
  for (std::size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;) text[at] = text[at + 1] = ' ';
  return text;
}

bool line_reader::next(std::string_view comment_marks) {
  while (!rest_.empty()) {
    const auto end = std::find_if(rest_.begin(), rest_.end(), [](char c) { return c == '\n' || c == '\r'; });
    std::string_view line(rest_.begin(), end);
    rest_.remove_prefix(line.size());
    if (rest_.starts_with('\r')) rest_.remove_prefix(1);
    if (rest_.starts_with('\n')) rest_.remove_prefix(1);
    ++lines_passed_;

    // On any line, since files are often joined with cat.
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    line = trim(line);
    if (line.empty() || comment_marks.find(line.front()) != std::string_view::npos) continue;
    line_ = line;
    number_ = lines_passed_;
    return true;
  }
  return false;
}

void line_reader::fail(const std::string& cause) const {
  throw input_error(name_ + ":" + std::to_string(number_) + ": " + cause);
}

void line_reader::fail_file(const std::string& cause) const { throw input_error(name_ + ": " + cause); }

}  // namespace warploom::io
