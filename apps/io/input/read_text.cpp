#include "io/input/read_text.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>

#include "io/input/gzip_decoder.hpp"

namespace warploom::io {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr std::size_t chunk_bytes = 1 << 17;

struct file_closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

/// Fills `buffer` unless the file ends first.
std::string_view read_chunk(std::FILE* file, const std::string& name, std::string& buffer) {
  if (std::feof(file) != 0) return {};  // a terminal would wait for a second Ctrl-D
  const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file);
  if (std::ferror(file) != 0) throw input_error(name + ": " + std::strerror(errno));
  return {buffer.data(), count};
}

void require_text(std::string_view text, const std::string& name, bool was_packed) {
  const std::size_t first_zero = text.find('\0');
  if (text.find(gzip_magic) < first_zero) {
    throw input_error(name + (was_packed ? ": the gzip data holds gzip data: it was compressed twice"
                                         : ": gzip data follows plain text: a plain file was joined with a gzip one"));
  }
  if (first_zero != std::string_view::npos) {
    throw input_error(name + ": binary or UTF-16 data, or damaged gzip; save it as ASCII or UTF-8 text, plain or gzip");
  }
}

/// Goes chunk by chunk, so that a large binary file is refused before it fills the memory.
std::string read_to_end(std::FILE* file, const std::string& name) {
  std::string buffer(chunk_bytes, '\0');
  std::string_view chunk = read_chunk(file, name, buffer);
  std::optional<gzip_decoder> decoder;
  const bool is_gzip = !chunk.empty() && gzip_magic.starts_with(chunk.substr(0, gzip_magic.size()));
  if (is_gzip) decoder.emplace(name);

  std::string text;
  for (; !chunk.empty(); chunk = read_chunk(file, name, buffer)) {
    const std::size_t checked = text.empty() ? 0 : text.size() - 1;  // the magic may lie across two chunks
    if (decoder) {
      decoder->unpack(chunk, text);
    } else {
      text += chunk;
    }
    require_text(std::string_view(text).substr(checked), name, is_gzip);
  }
  if (decoder) decoder->finish();

  // Text pasted from a web page has these, and one after an id would silently become part of it.
  for (std::size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;) text[at] = text[at + 1] = ' ';
  return text;
}

}  // namespace

std::string input_name(const std::string& path) { return path == "-" ? "standard input" : path; }

std::string read_text(const std::string& path) {
  if (path == "-") {
    if (std::feof(stdin) != 0)
      throw input_error("standard input: '-' is given for two inputs, but can be read only once");
    return read_to_end(stdin, input_name(path));
  }
  const std::unique_ptr<std::FILE, file_closer> file(std::fopen(path.c_str(), "rb"));
  if (!file) throw input_error(path + ": " + std::strerror(errno));
  return read_to_end(file.get(), path);
}

}  // namespace warploom::io
