// The words and numbers of a line. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warploom::io {

/// Also true for Ctrl-Z, which ends the files of old DOS programs.
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1A'; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c; }
constexpr bool is_letter(char c) { return to_upper(c) >= 'A' && to_upper(c) <= 'Z'; }

std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);

/// Removes the first word from `text` and returns it; empty if there is none.
std::string_view take_word(std::string_view& text);

/// What may separate the columns of a table, with the least likely to be part of a field first.
inline constexpr std::string_view column_separators = "\t,; ";

/// Removes the first field and its separator from `rest`. Quotes work as in CSV.
std::string take_field(std::string_view& rest, char separator);

/// A number in C or Fortran notation (1.5e3, +.5, 1.5D3). Empty if it is anything else, or too large for a double.
std::optional<double> parse_real(std::string_view word);
/// A whole number, also when it is spelled as a real one (4.0, 1e3).
std::optional<std::int64_t> parse_integer(std::string_view word);

/// `text` in quotes, made short and printable for a message.
std::string quote(std::string_view text);

}  // namespace warploom::io
