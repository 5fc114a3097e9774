#include "sort/key_file.hpp"

#include <cstdint>
#include <ostream>
#include <string_view>

#include "io/fields.hpp"
#include "io/input/read_text.hpp"
#include "io/line_reader.hpp"

namespace warploom::sort {
namespace {

std::uint32_t parse_key(std::string_view word, const io::line_reader& lines) {
  const auto key = io::parse_integer(word);
  if (key && *key >= 0 && *key <= UINT32_MAX) return static_cast<std::uint32_t>(*key);
  const bool has_separator = word.find_first_of(",;") != std::string_view::npos;
  lines.fail("bad key " + io::quote(word) + ": a key is a whole number from 0 to " + std::to_string(UINT32_MAX) +
             (has_separator ? ", and only spaces or tabs separate keys" : ""));
}

}  // namespace

ragged_array read_segments(const std::string& path) {
  const std::string text = io::read_text(path);
  io::line_reader lines(text, io::input_name(path));
  ragged_array array;
  // A blank line is an empty segment.
  const auto end_lines_up_to = [&](std::size_t line) {
    array.offsets.resize(line + 1, static_cast<std::int32_t>(array.keys.size()));
  };
  while (lines.next()) {
    end_lines_up_to(lines.number() - 1);
    std::string_view rest = lines.line();
    while (!rest.empty()) array.keys.push_back(parse_key(io::take_word(rest), lines));
    if (array.keys.size() > INT32_MAX) lines.fail("there are more than " + std::to_string(INT32_MAX) + " keys");
  }
  end_lines_up_to(lines.lines_passed());
  return array;
}

void write_segments(std::ostream& out, const ragged_array& array) {
  for (std::size_t i = 0; i < array.segments(); ++i) {
    for (auto key = array.offsets[i]; key < array.offsets[i + 1]; ++key) {
      if (key != array.offsets[i]) out << ' ';
      out << array.keys[key];
    }
    out << '\n';
  }
}

}  // namespace warploom::sort
