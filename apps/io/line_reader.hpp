#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/input/input_error.hpp"

namespace warploom::io {

/// Walks the lines of a text that are not blank, and knows where it is. This is the one place that deals with
/// line ends (LF, CRLF, CR or none), byte-order marks and the spaces around a line.
class line_reader {
 public:
  /// `text` must outlive the reader. `name` is for messages.
  line_reader(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {}

  /// Moves to the next line that is not blank and does not start with one of `comment_marks`. False at the end.
  bool next(std::string_view comment_marks = {});

  /// The current line, never empty, without the spaces around it.
  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] bool is_indented() const { return is_indented_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  /// With the blank ones. At the end, that is all the lines.
  [[nodiscard]] std::size_t lines_passed() const { return lines_passed_; }
  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }

  /// Throws input_error, naming the file and the current line.
  [[noreturn]] void fail(const std::string& cause) const;
  /// Throws input_error, naming the file only.
  [[noreturn]] void fail_file(const std::string& cause) const;

 private:
  std::string_view rest_;
  std::string name_;
  std::string_view line_;
  bool is_indented_ = false;
  std::size_t number_ = 0;
  std::size_t lines_passed_ = 0;
};

}  // namespace warploom::io
