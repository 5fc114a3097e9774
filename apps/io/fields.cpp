#include "io/fields.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace warploom::io {
namespace {

/// std::errc::invalid_argument unless the whole word is a number.
template <class Number>
std::errc parse_whole_word(std::string_view word, Number& value) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  const char* const end = std::to_address(word.end());
  const auto [stop, problem] = std::from_chars(std::to_address(word.begin()), end, value);
  return stop == end ? problem : std::errc::invalid_argument;
}

}  // namespace

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = to_upper(c);
  return upper;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  const auto first = std::find_if_not(text.begin(), text.end(), is_space);
  const auto last = std::find_if(first, text.end(), is_space);
  text = {last, text.end()};
  return {first, last};
}

std::string take_field(std::string_view& rest, char separator) {
  if (is_space(separator)) rest = trim(rest);  // columns padded to line up
  const bool has_quotes = trim(rest).starts_with('"');
  bool inside_quotes = false;
  std::string field;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (!inside_quotes && (c == separator || (separator == ' ' && is_space(c)))) break;
    if (c != '"' || !has_quotes) {
      field += c;
    } else if (inside_quotes && rest.starts_with('"')) {
      field += c;
      rest.remove_prefix(1);
    } else {
      inside_quotes = !inside_quotes;
    }
  }
  return std::string(trim(field));
}

std::optional<double> parse_real(std::string_view word) {
  double value = 0;
  if (parse_whole_word(word, value) == std::errc{}) return value;

  std::string spelled = to_upper(word);
  std::replace(spelled.begin(), spelled.end(), 'D', 'E');
  const std::errc problem = parse_whole_word(spelled, value);
  if (problem == std::errc::invalid_argument) return std::nullopt;
  // from_chars does not tell too large from too small, and too small is simply zero.
  if (problem == std::errc::result_out_of_range) value = std::strtod(spelled.c_str(), nullptr);
  return std::isinf(value) ? std::nullopt : std::optional(value);
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  if (std::int64_t value = 0; parse_whole_word(word, value) == std::errc{}) return value;
  const std::optional<double> real = parse_real(word);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string shown = "'";
  for (const unsigned char c : text.substr(0, longest)) {
    if (c >= ' ' && c <= '~') {
      shown += static_cast<char>(c);
    } else if (c == '\t') {
      shown += ' ';
    } else {
      shown += {'\\', 'x', digits[c / 16], digits[c % 16]};
    }
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace warploom::io
