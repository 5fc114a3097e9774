#pragma once

#include <gmock/gmock.h>

#include <cctype>
#include <string>
#include <vector>

#include "io/line_reader.hpp"

namespace warploom::test {

inline std::string replace_all(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// `text`, which ends in a newline, as various editors and systems would save it.
inline std::vector<std::string> saved_forms(const std::string& text) {
  std::string lower_case = text;
  for (char& c : lower_case) c = static_cast<char>(std::tolower(c));
  return {text,
          lower_case,
          "\xEF\xBB\xBF" + text,
          text.substr(0, text.size() - 1),
          replace_all(text, "\n", "\r\n"),
          replace_all(text, "\n", "\r"),
          replace_all(text, "\n", " \t\n"),
          replace_all("\n" + text, "\n", "\n \n")};
}

/// Matches a call that throws input_error with a message that starts at `place` and mentions `cause`.
inline auto is_refused(const std::string& place, const std::string& cause) {
  return testing::ThrowsMessage<io::input_error>(
      testing::AllOf(testing::StartsWith(place + ": "), testing::HasSubstr(cause)));
}

struct refusal {
  std::string text;
  std::string place;
  std::string cause;
};

}  // namespace warploom::test
