#include "io/line_reader.hpp"

#include <algorithm>

#include "io/fields.hpp"

namespace warploom::io {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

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
    const bool is_indented = !line.empty() && is_space(line.front());
    line = trim(line);
    if (line.empty() || comment_marks.find(line.front()) != std::string_view::npos) continue;
    line_ = line;
    is_indented_ = is_indented;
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
